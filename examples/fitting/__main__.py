"""Draws both examples: python -m fitting PHOTO FOLDER. It needs Pillow."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from . import kernel, network

SIDE = 256


def save(name: str, *panels: Any) -> None:
    row = Image.new("RGB", (SIDE * len(panels), SIDE))
    for number, panel in enumerate(panels):
        image = Image.fromarray((np.clip(panel, 0, 1) * 255).astype(np.uint8))
        row.paste(
            image.resize((SIDE, SIDE), Image.Resampling.NEAREST), (SIDE * number, 0)
        )
    row.save(folder / f"{name}.jpg", quality=80)


photo, folder = Image.open(sys.argv[1]).convert("RGB"), Path(sys.argv[2])
folder.mkdir(parents=True, exist_ok=True)

sharp = np.asarray(photo.resize((SIDE, SIDE)).convert("L"), np.float32) / 255
shake = kernel.make_shake()
noise = np.random.default_rng(0).normal(0, 0.01, sharp.shape).astype(np.float32)
shaken = kernel.blur(sharp, shake) + noise
found = kernel.recover(sharp, shaken, 300)
save("kernel", sharp, shaken, shake / shake.max(), found / shake.max())

picture = np.asarray(photo.resize((128, 128)), np.float32) / 255
guesses = [
    g for n, g in enumerate(network.train(picture, 1000), 1) if n in (10, 100, 1000)
]
save("network", *guesses, picture)
