"""The programs in PyTorch, with its own operators where it has them."""

from typing import Any

import torch
from torch.nn import functional

from .options import TAPS, WAVE_STEPS


def sample(source: Any, *coordinates: Any, are_corners: bool) -> Any:
    places = torch.stack(torch.broadcast_tensors(*coordinates), -1)
    return functional.grid_sample(
        source[None], places[None], padding_mode="border", align_corners=are_corners
    )[0]


def bilateral_slice(grid: Any, guide: Any, image: Any, target: Any) -> Any:
    y, x = ((2 * torch.arange(n) + 1) / n - 1 for n in guide.shape)
    weights = sample(
        grid.permute(3, 2, 0, 1), x, y[:, None], 2 * guide[None] - 1, are_corners=False
    ).reshape(3, 4, *guide.shape)
    out = (weights[:, :3] * image).sum(1) + weights[:, 3]
    return ((out - target) ** 2).sum()


def warp(flow: Any, image: Any, target: Any) -> Any:
    _, height, width = image.shape
    v, u = flow[0] + torch.arange(height)[:, None], flow[1] + torch.arange(width)
    out = sample(
        image, u * (2 / (width - 1)) - 1, v * (2 / (height - 1)) - 1, are_corners=True
    )
    return ((out - target) ** 2).sum()


def deconvolution(kernel: Any, image: Any, target: Any) -> Any:
    edge = functional.pad(image[None, None], (TAPS // 2,) * 4, "replicate")
    blur = functional.conv2d(edge, kernel[None, None])[0, 0]
    down = torch.diff(image, dim=0, append=image[-1:])
    right = torch.diff(image, dim=1, append=image[:, -1:])
    variation = torch.sqrt(down * down + right * right + 1e-3)
    return ((blur - target) ** 2 + 0.1 * variation).sum()


def wave(speed: Any, start: Any, target: Any) -> Any:
    past = now = start
    for _ in range(WAVE_STEPS):
        u = functional.pad(now, (1, 1, 1, 1))
        around = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]
        past, now = now, 2 * now - past + speed * (around - 4 * now)
    return ((now - target) ** 2).sum()
