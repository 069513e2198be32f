"""The jobs of rivals.py, in OpenCV or else in SciPy."""

from collections.abc import Callable

import cv2
import numpy as np
import scipy
from harness.arrays import Array
from harness.pipeline import Graph
from harness.timing import Call

from .rivals import AFFINE, DISC, HIGH, LOW

ELEMENT = np.array(
    [[(j, i) in DISC for i in range(-3, 4)] for j in range(-3, 4)], np.uint8
)

# Each takes the inputs, and then the array to fill.
PEERS: dict[str, Callable[..., object]] = {
    "laplacian": lambda a, out: cv2.Laplacian(a, cv2.CV_16S, out),
    "to_hsv": lambda a, out: cv2.cvtColor(a, cv2.COLOR_RGB2HSV, out),
    "dilate_disc": lambda a, out: cv2.dilate(a, ELEMENT, out),
    "affine": lambda a, out: cv2.warpAffine(
        a,
        np.array(AFFINE),
        out.shape[1::-1],
        out,
        cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        cv2.BORDER_REPLICATE,
    ),
    "pyramid_up": lambda a, out: cv2.pyrUp(a, out),
    "in_range": lambda a, out: cv2.inRange(a, LOW, HIGH, out),
    "corners": lambda a, out: cv2.cornerMinEigenVal(a, 5, out),
    "mean_volume": lambda a, out: scipy.ndimage.uniform_filter(a, 7, out, "nearest"),
    "correlate": lambda a, weights, out: cv2.filter2D(
        a, -1, weights, out, borderType=cv2.BORDER_REPLICATE
    ),
    "distances": lambda a, b, out: scipy.spatial.distance.cdist(a, b, out=out),
}


class Peer:
    def bind(self, graph: Graph, arrays: list[Array]) -> Call:
        def call() -> int:
            PEERS[graph.name](*arrays)
            return 0

        return call


def agrees_with_peer(got: Array, want: Array) -> bool:
    """Libraries treat edges in their own ways, and may interpolate in 5 bits."""
    slack = 0.01 * np.abs(want).max() if want.dtype.kind == "f" else 0
    return bool(np.mean(np.abs(got.astype(float) - want) <= slack) > 0.99)
