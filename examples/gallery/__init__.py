"""A dozen short programs. Each module has a function of its own name."""

import importlib
from typing import Any

import numpy as np
import numpy.typing as npt
import weft as w


def find(name: str) -> w.Function:
    function: w.Function = getattr(importlib.import_module(f"{__name__}.{name}"), name)
    return function


def make_arguments(photo: npt.NDArray[np.uint8]) -> dict[str, tuple[Any, ...]]:
    """What each program gets, made of one colour photograph."""
    rng = np.random.default_rng(0)
    height, width, _ = photo.shape
    gray = photo.mean(2, np.float32) / 255
    levels = (gray * 255).astype(np.uint8)
    y, x = np.indices(gray.shape)
    specks = np.where(rng.random(photo.shape) < 0.04, 255, photo)
    drops = np.kron(rng.random(gray.shape) < 0.03, np.ones((8, 8), np.float32))
    drops = drops[:height, :width].astype(np.float32)
    return {
        "sharpen": (photo, 2.0),
        "edges": (gray,),
        "median": (specks,),
        "equalize": (levels // 4 + 90,),
        "bilateral": (gray, 0.2),
        "resize": (
            photo[: height // 3, width // 3 : 2 * width // 3].copy(),
            height,
            width,
        ),
        "swirl": (photo, 4.0),
        "demosaic": (photo[y, x, y % 2 + x % 2],),
        "threshold": (levels,),
        "mandelbrot": (height, width),
        "reaction": (1 - drops / 2, drops / 4),
        "mosaic": (photo, rng.integers(0, gray.shape, (600, 2), np.int32)),
    }
