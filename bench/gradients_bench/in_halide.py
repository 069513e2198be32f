"""The programs in Halide, which has no loop over steps to differentiate."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import halide as hl
import numpy as np

from .options import CELL, LEVELS, TAPS

x, y, c = hl.Var("x"), hl.Var("y"), hl.Var("c")


def mix(first: Any, second: Any, share: Any) -> Any:
    return first + share * (second - first)


def add_errors(out: Any, target: Any, extra: Any = None) -> Any:
    r = hl.RDom([(0, target.dim(d).extent()) for d in range(target.dimensions())])
    point = [r[d] for d in range(target.dimensions())]
    error = out[point] - hl.BoundaryConditions.repeat_edge(target)[point]
    loss = hl.Func("loss")
    loss[()] = hl.f32(0)
    loss[()] += error * error if extra is None else error * error + extra[point]
    return loss


def bilateral_slice(grid: Any, guide: Any, image: Any, target: Any) -> Any:
    # Halide's adjoints read beyond the picture.
    cells, guide, image = map(hl.BoundaryConditions.repeat_edge, (grid, guide, image))
    level = hl.clamp(guide[x, y] * LEVELS - 0.5, 0, LEVELS - 1)
    z = hl.clamp(hl.i32(level), 0, LEVELS - 2)
    row, column = (y - CELL // 2) // CELL, (x - CELL // 2) // CELL
    down, right = ((hl.f32((i - CELL // 2) % CELL) + 0.5) / CELL for i in (y, x))

    def plane(z: Any) -> Any:
        top, bottom = (
            mix(cells[c, z, column, i], cells[c, z, column + 1, i], right)
            for i in (row, row + 1)
        )
        return mix(top, bottom, down)

    weights, out = hl.Func("weights"), hl.Func("out")
    weights[x, y, c] = mix(plane(z), plane(z + 1), level - z)
    terms = (weights[x, y, 4 * c + j] * image[x, y, j] for j in range(3))
    out[x, y, c] = sum(terms, weights[x, y, 4 * c + 3])
    return add_errors(out, target)


def warp(flow: Any, image: Any, target: Any) -> Any:
    v = hl.clamp(flow[x, y, 0] + y, 0, image.height() - 1)
    u = hl.clamp(flow[x, y, 1] + x, 0, image.width() - 1)
    i = hl.clamp(hl.i32(v), 0, image.height() - 2)
    j = hl.clamp(hl.i32(u), 0, image.width() - 2)
    top, bottom = (mix(image[j, r, c], image[j + 1, r, c], u - j) for r in (i, i + 1))
    out = hl.Func("out")
    out[x, y, c] = mix(top, bottom, v - i)
    return add_errors(out, target)


def deconvolution(kernel: Any, image: Any, target: Any) -> Any:
    edge, r = hl.BoundaryConditions.repeat_edge(image), hl.RDom([(0, TAPS)] * 2)
    blur, variation = hl.Func("blur"), hl.Func("variation")
    blur[x, y] = hl.f32(0)
    blur[x, y] += kernel[r.x, r.y] * edge[x + r.x - TAPS // 2, y + r.y - TAPS // 2]
    down, right = edge[x, y + 1] - edge[x, y], edge[x + 1, y] - edge[x, y]
    variation[x, y] = hl.sqrt(down * down + right * right + hl.f32(1e-3)) / 10
    return add_errors(blur, target, variation)


def bind(
    program: Callable[..., Any], scheduler: str, *arrays: Any
) -> Callable[[], Any]:
    """The loss and its gradients, under one of Halide's automatic schedulers."""
    folder = Path(hl.install_dir())
    hl.load_plugin(str(next(folder.glob(f"lib*/*autoschedule_{scheduler.lower()}.so"))))
    inputs = [hl.Buffer(array) for array in arrays]
    loss = program(*inputs)
    adjoints = hl.propagate_adjoints(loss)
    outputs, results = [loss], [np.zeros((), np.float32)]
    for buffer, array in zip(inputs[:-1], arrays, strict=False):
        point = [hl.Var(f"d{d}") for d in range(array.ndim)]
        outputs.append(hl.Func())
        outputs[-1][point] = adjoints[buffer][point]
        outputs[-1].set_estimates([(0, n) for n in array.shape[::-1]])
        results.append(np.zeros_like(array))
    pipeline, target = hl.Pipeline(outputs), hl.get_host_target()
    options = {"parallelism": str(len(os.sched_getaffinity(0)))}
    pipeline.apply_autoscheduler(target, hl.AutoschedulerParams(scheduler, options))
    buffers = [hl.Buffer(result) for result in results]

    def call() -> Any:
        pipeline.realize(buffers, target)
        return results

    return call
