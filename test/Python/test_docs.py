"""The examples in the docs print what they show, and the gallery is right."""

import doctest
import re
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
sys.path += [str(ROOT / "examples"), str(ROOT / "bench")]

import gallery
from fitting import kernel, network
from python_bench import with_arrays

ARGUMENTS = gallery.make_arguments(
    np.random.default_rng(0).integers(0, 256, (50, 70, 3), "u1")
)


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/python-tutorial.md",
        "docs/gradients.md",
        "docs/windows.md",
        "docs/externs.md",
    ],
)
def test_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(
        r"(?sm)^```(python|pycon)\n(.*?)^```", (ROOT / page).read_text()
    )
    assert blocks
    scope = {"__name__": "page"}
    for language, text in blocks:
        if language == "python":
            exec(text, scope)  # noqa: S102
            continue
        session = doctest.DocTestParser().get_doctest(text, scope, page, page, 0)
        runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
        assert runner.run(session, clear_globs=False).failed == 0
        scope.update(session.globs)


@pytest.mark.parametrize("name", ARGUMENTS)
def test_gallery(name):
    with np.errstate(all="ignore"):
        want = with_arrays.find(name, np)(*ARGUMENTS[name])
    assert with_arrays.agree(gallery.find(name)(*ARGUMENTS[name]), want)
    assert (ROOT / f"docs/gallery/{name}.jpg").exists()


def test_the_kernel_is_recovered():
    sharp, shake = np.random.default_rng(0).random((60, 60), "f4"), kernel.make_shake()
    found = kernel.recover(sharp, kernel.blur(sharp, shake), 200)
    assert np.abs(found - shake).max() < 0.02 * shake.max()


def test_the_network_learns():
    picture = np.random.default_rng(0).random((12, 12, 3), "f4")
    first, *_, last = (np.mean((g - picture) ** 2) for g in network.train(picture, 200))
    assert last < first / 100
