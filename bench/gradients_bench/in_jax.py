"""The programs in JAX."""

import itertools
from typing import Any

import jax
import jax.numpy as jnp
from jax.scipy import ndimage, signal

from .options import CELL, LEVELS, TAPS, WAVE_STEPS


def bilateral_slice(grid: Any, guide: Any, image: Any, target: Any) -> Any:
    y, x = ((jnp.arange(n) + 0.5) / CELL - 0.5 for n in guide.shape)
    sides = []
    for at, extent in zip(
        (y[:, None], x[None], guide * LEVELS - 0.5), grid.shape, strict=False
    ):
        inside = jnp.clip(at, 0, extent - 1)
        low = jnp.minimum(inside.astype(int), extent - 2)
        sides.append([(low, 1 - (inside - low)), (low + 1, inside - low)])
    weights = sum(
        (a * b * c)[..., None] * grid[i, j, k]
        for (i, a), (j, b), (k, c) in itertools.product(*sides)
    )
    weights = jnp.moveaxis(weights, -1, 0).reshape(3, 4, *guide.shape)
    out = (weights[:, :3] * image).sum(1) + weights[:, 3]
    return ((out - target) ** 2).sum()


def warp(flow: Any, image: Any, target: Any) -> Any:
    places = flow + jnp.indices(flow.shape[1:])
    out = jax.vmap(lambda plane: ndimage.map_coordinates(plane, places, 1, "nearest"))(
        image
    )
    return ((out - target) ** 2).sum()


def deconvolution(kernel: Any, image: Any, target: Any) -> Any:
    blur = signal.correlate2d(jnp.pad(image, TAPS // 2, "edge"), kernel, "valid")
    down = jnp.diff(image, axis=0, append=image[-1:])
    right = jnp.diff(image, axis=1, append=image[:, -1:])
    variation = jnp.sqrt(down * down + right * right + 1e-3)
    return ((blur - target) ** 2 + 0.1 * variation).sum()


def wave(speed: Any, start: Any, target: Any) -> Any:
    def step(_: Any, state: tuple[Any, Any]) -> tuple[Any, Any]:
        past, now = state
        u = jnp.pad(now, 1)
        around = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]
        return now, 2 * now - past + speed * (around - 4 * now)

    _, last = jax.lax.fori_loop(0, WAVE_STEPS, step, (start, start))
    return ((last - target) ** 2).sum()
