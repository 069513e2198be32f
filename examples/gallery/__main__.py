"""Draws the gallery's pictures: python -m gallery PHOTO FOLDER. It needs Pillow."""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

from . import find, make_arguments

photo, folder = Image.open(sys.argv[1]).convert("RGB"), Path(sys.argv[2])
folder.mkdir(parents=True, exist_ok=True)
for name, arguments in make_arguments(np.asarray(photo)).items():
    result = find(name)(*arguments)
    if name == "reaction":
        for _ in range(5000):
            result = find(name)(*result)
        result = result[1]
    if result.dtype != np.uint8:
        result = (result / result.max() * 255).astype(np.uint8)
    Image.fromarray(result).save(folder / f"{name}.jpg", quality=70)
