"""Writes scikit-learn's handwritten digits into a folder, as .npy files."""

import importlib
import sys
from pathlib import Path

numpy = importlib.import_module("numpy")
digits = importlib.import_module("sklearn.datasets").load_digits()

# Every fifth sample is kept from training.
is_unseen = numpy.arange(len(digits.target)) % 5 == 0
folder = Path(sys.argv[1])
for part, chosen in [("train", ~is_unseen), ("unseen", is_unseen)]:
    numpy.save(folder / f"{part}-images.npy", digits.data[chosen].astype("float32"))
    numpy.save(folder / f"{part}-labels.npy", digits.target[chosen])
