"""Other libraries' arrays and models. A test is skipped without its library."""

import warnings
from pathlib import Path

import numpy as np
import pytest
import weft as w
from numpy.testing import assert_allclose, assert_array_equal

ROOT = Path(__file__).parents[2]
double = w.function(lambda a: a * 2)


def test_load_mlir():
    model = w.load(ROOT / "test/CAPI/Inputs/model.mlir")
    assert model.run(["init"]) == [None]
    assert [model.run(["bump"], {"step": 4})[0] for _ in range(2)] == [4, 8]
    with pytest.raises(w.Error, match="no entry 'run'"):
        w.load(ROOT / "test/CAPI/Inputs/model.mlir", entry="run")
    with pytest.raises(w.Error, match="missing.mlir"):
        w.load("missing.mlir")


def test_load_tensorflow(tmp_path):
    (tmp_path / "g.pbtxt").write_text("""
node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
node { name: "y" op: "Square" input: "x" attr { key: "T" value { type: DT_FLOAT } } }
""")
    assert_array_equal(w.load(tmp_path / "g.pbtxt")(np.float32([2, 3])), [4, 9])


def test_jax_arrays():
    jax = pytest.importorskip("jax")
    result = double(jax.numpy.arange(3))
    assert isinstance(result, jax.Array) and result.tolist() == [0, 2, 4]


@pytest.fixture
def torch():
    pytest.importorskip("torch_mlir")
    torch = pytest.importorskip("torch")
    torch.compiler.reset()
    torch.manual_seed(0)
    with torch.no_grad(), warnings.catch_warnings():
        warnings.filterwarnings("error", "Weft leaves")
        yield torch


def make_network(torch):
    nn = torch.nn
    layers = (
        nn.Conv2d(3, 8, 3),
        nn.BatchNorm2d(8),
        nn.GELU(),
        nn.Dropout(),
        nn.Flatten(),
    )
    return nn.Sequential(*layers, nn.Linear(288, 5)).eval()


def test_torch_tensors(torch):
    a, out = torch.arange(6.0).reshape(2, 3).T, torch.empty(3, 2)
    assert torch.equal(double(a), a * 2)
    assert double(a, out=out) is out and torch.equal(out, a * 2)
    with pytest.raises(w.Error, match="argument 1"):
        double(a.bfloat16())


def test_torch_compile_follows_shapes_and_weights(torch):
    model = make_network(torch)
    compiled = torch.compile(model, backend="weft", fullgraph=True)
    changes = [
        lambda: None,
        lambda: model[5].weight.data[3, 7].add_(50),
        lambda: model[1].running_mean.add_(1),
        lambda: model[0].weight.mul_(2),
        lambda: model.load_state_dict(make_network(torch).state_dict()),
    ]
    for change in changes:
        change()
        x = torch.rand(2, 3, 8, 8)
        assert_allclose(compiled(x), model(x), atol=1e-4)
    x = torch.rand(5, 3, 8, 8)
    assert_allclose(compiled(x), model(x), atol=1e-4)


def test_what_weft_cannot_take_stays_with_torch(torch):
    def function(a):
        return torch.linalg.eigvalsh(a @ a.T + 1).sqrt() * 2

    a = torch.rand(5, 9)
    with pytest.warns(UserWarning, match="to PyTorch: aten.linalg_eigvalsh.default$"):
        assert_allclose(
            torch.compile(function, backend="weft")(a), function(a), atol=1e-4
        )


def test_gradients_and_writes_stay_with_torch(torch):
    a = torch.ones(3, requires_grad=True)
    with pytest.warns(UserWarning, match="gradients"), torch.enable_grad():
        torch.compile(lambda a: (a * a).sum(), backend="weft")(a).backward()
    assert a.grad.tolist() == [2, 2, 2]
    with pytest.warns(UserWarning, match="in place"):
        torch.compile(lambda a: a.add_(1) * 2, backend="weft")(b := torch.ones(3))
    assert b.tolist() == [2, 2, 2]


def test_load_onnx(torch, tmp_path):
    pytest.importorskip("onnxscript")
    model, x = make_network(torch), torch.rand(2, 3, 8, 8)
    torch.onnx.export(model, (x,), tmp_path / "model.onnx", input_names=["picture"])
    loaded = w.load(tmp_path / "model.onnx")
    assert_allclose(loaded(x.numpy()), model(x), atol=1e-4)
    assert_allclose(loaded(picture=x.numpy()), model(x), atol=1e-4)
