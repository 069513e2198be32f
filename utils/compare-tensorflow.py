#!/usr/bin/env python3
"""Compares Weft's TensorFlow ops with TensorFlow's own kernels.

Needs the tensorflow-cpu package. Each case is one op with its inputs and
attributes. Where TensorFlow gives values, weft-run must give the same; where it
refuses the case, so must weft-run. Arguments after -- go to weft-run.
"""

import argparse
import importlib
import itertools
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
# Compare with TensorFlow's own kernels, and not with oneDNN's.
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"
np: Any = importlib.import_module("numpy")
tf: Any = importlib.import_module("tensorflow").compat.v1
REGISTRY: Any = importlib.import_module("tensorflow.python.framework.op_def_registry")

BATCH = 40
TOLERANCES = {"float16": 4e-3, "float32": 1e-5, "float64": 1e-12}
TYPES = ["f4", "f8", "f2", "i4", "i8", "i1", "u1", "i2", "u2", "u4", "u8", "?"]
RNG = np.random.default_rng(1)


class Case:
    """One op. NumPy arguments are fed, and others are constants or attributes."""

    def __init__(self, op: str, *inputs: Any, **attributes: Any) -> None:
        self.op, self.inputs, self.attributes = op, inputs, attributes
        self.outputs = slice(None)
        # A case that TensorFlow has a kernel for, and what to do to its results.
        self.stand_in: tuple[Case, Callable[[Any], Any]] | None = None
        self.expected: list[Any] = []

    def __str__(self) -> str:
        def show(value: Any) -> str:
            if isinstance(value, np.ndarray):
                return f"{value.dtype}{list(value.shape)}"
            if isinstance(value, list):
                return f"[{', '.join(map(show, value))}]"
            return str(value)

        return f"{self.op} {show(list(self.inputs))} {self.attributes}"

    def build(self, feeds: dict[str, Any]) -> list[Any]:
        """Adds the op to the default graph, and all of its inputs to `feeds`.

        They have no shapes, so that it is the kernel that judges them.
        """

        def convert(value: Any) -> Any:
            if isinstance(value, list):
                return [convert(element) for element in value]
            name = "fed"
            if not isinstance(value, np.ndarray):
                name = "constant"
                value = tf.make_ndarray(tf.make_tensor_proto(value))
                value = value if value.size else ints(value)
            tensor = tf.placeholder(value.dtype, name=name)
            feeds[tensor.op.name] = value
            return tensor

        count = len(REGISTRY.get(self.op).input_arg)
        arguments = [*map(convert, self.inputs[:count]), *self.inputs[count:]]
        function = getattr(tf.raw_ops, self.op).__wrapped__
        results = function(*arguments, **self.attributes)
        listed = list(results) if isinstance(results, list | tuple) else [results]
        return listed[self.outputs]


def data(*shape: int, dtype: str = "f4") -> Any:
    if dtype == "?":
        return np.asarray(RNG.random(shape) < 0.6)
    if dtype[0] == "f":
        return np.asarray(RNG.standard_normal(shape), dtype)
    return np.asarray(RNG.integers(-9, 10, shape)).astype(dtype)


def edges(dtype: str) -> Any:
    if dtype == "?":
        return np.array([False, True])
    if dtype[0] == "f":
        finite = [0, -0.0, 0.5, -0.5, 1, -1, 1.5, 2.5, -2.5, 1e-3, 6, -7, 30, -30]
        return np.array([*finite, np.inf, -np.inf, np.nan], dtype)
    limits = np.iinfo(dtype)
    small = np.array([0, 1, -1, 2, -2, 7, -7]).astype(dtype)
    return np.append(small, np.array([limits.min + 1, limits.max], dtype))


def ints(values: Any, dtype: str = "i4") -> Any:
    return np.array(values, dtype)


def elementwise() -> Iterator[Case]:
    real = """Ceil Floor Rint Cos Sin Erfc Exp Expm1 Log Log1p Rsqrt Sqrt Inv Elu
        Reciprocal Selu Sigmoid Softplus Softsign Tanh LeakyRelu IsFinite IsInf IsNan"""
    unary = "Abs Neg Sign Square Round Relu Relu6 ZerosLike OnesLike"
    gradients = """Inv Reciprocal Rsqrt Sqrt Relu Relu6 Elu Selu Sigmoid Softplus
        Softsign Tanh LeakyRelu"""
    binary = """Add AddV2 Sub Mul Maximum Minimum SquaredDifference Less LessEqual
        Greater GreaterEqual Equal NotEqual"""
    divisions = "Div RealDiv FloorDiv FloorMod TruncateDiv TruncateMod Mod"
    for dtype in TYPES[:3]:
        x = edges(dtype)
        yield from (Case(op, x) for op in real.split())
        # TensorFlow's Erf of an infinite double is NaN.
        yield Case("Erf", x[~np.isinf(x)] if dtype == "f8" else x)
        yield from (Case(op, x[:, None], x) for op in ["DivNoNan", "MulNoNan", "Pow"])
    for op in gradients.split():
        yield Case(op + "Grad", data(40) * 4, data(40) * 4)
    for dtype in ["f4", "f8", "f2", "i4", "i8", "i1", "u1", "u8"]:
        x = edges(dtype)
        yield from (Case(op, x) for op in unary.split())
        yield from (Case(op, x[:, None], x) for op in binary.split())
        y = x if dtype[0] == "f" else x[x != 0]
        yield from (Case(op, x[:, None], y) for op in divisions.split())
    for source, target in itertools.product(TYPES, TYPES):
        x = edges(source)
        # C++ leaves a float that the integer type cannot hold undefined.
        if source[0] == "f" and target[0] in "iu":
            x = x[np.isfinite(x) & ((x >= 0) | (target[0] == "i"))]
        yield Case("Cast", x, np.dtype(target))
    shapes = [(), (1,), (3,), (2, 1), (2, 1, 3), (0,), (0, 3), (2,)]
    for lhs, rhs in itertools.combinations(shapes, 2):
        yield Case("Sub", data(*lhs), data(*rhs))
        yield Case("SelectV2", data(*lhs, dtype="?"), data(*rhs), data())
        yield Case("BroadcastTo", data(*lhs), tuple(rhs))
        yield Case("BroadcastGradientArgs", lhs, rhs)
    for mask in [(), (2,), (2, 3), (3,)]:
        yield Case("Select", data(*mask, dtype="?"), data(2, 3), data(2, 3))
    truth = edges("?")
    yield from (Case(op, truth[:, None], truth) for op in ["LogicalAnd", "LogicalOr"])
    yield Case("LogicalNot", truth)
    yield Case("Equal", data(2), data(3), incompatible_shape_error=False)
    yield Case("Pow", edges("i4")[:, None], ints([0, 1, 2, 5, 31]))
    yield Case("LeakyRelu", data(9), alpha=1.5)
    yield Case("AddN", [data(2, 3), data(2, 3), data(2, 3)])
    yield Case("AddN", [data(2, 3), data(3)])
    yield Case("ClipByValue", data(9), -0.5, 0.25)
    yield Case("ClipByValue", data(9, dtype="i4"), data(9, dtype="i4") - 20, 3)
    for layout, channels in [("NHWC", 5), ("NCHW", 3), ("NHWC", 3)]:
        yield Case("BiasAdd", data(2, 3, 4, 5), data(channels), data_format=layout)
        yield Case("BiasAddGrad", data(2, 3, 4, 5), data_format=layout)


def reductions() -> Iterator[Case]:
    ops = ["Sum", "Prod", "Min", "Max", "Mean"]
    for op, dtype in itertools.product(ops, ["f8", "i4", "i1", "u1", "i8"]):
        yield Case(op, data(3, 4, dtype=dtype), 1)
    for op, axes in itertools.product(ops, [(), (0, -1), (2, 1, 0), 3, (1, 1)]):
        yield Case(op, data(2, 3, 20), axes, keep_dims=len(op) == 3)
    for op, axis in itertools.product(ops, [0, 1]):
        yield Case(op, data(0, 3), axis)
    for op, shape in itertools.product(["All", "Any"], [(4, 2), (4, 0)]):
        yield Case(op, data(*shape, dtype="?"), 1)
    for op, dtype, axis in itertools.product(
        ["ArgMin", "ArgMax"], ["f4", "i4", "u1", "?"], [0, -1, 2]
    ):
        output = tf.int32 if axis else tf.int64
        yield Case(op, data(5, 37, dtype=dtype), axis, output_type=output)
    yield Case("ArgMax", data(3, 0), 1)
    for length, exclusive, reverse in itertools.product(
        [0, 1, 5, 200], [False, True], [False, True]
    ):
        yield Case("Cumsum", data(2, length, 3, dtype="i4"), 1, exclusive, reverse)
    yield Case("Cumsum", abs(data(5000)), -1)
    yield from (Case("L2Loss", data(*shape)) for shape in [(), (0,), (3, 9)])
    for op, extents in itertools.product(
        ["Softmax", "LogSoftmax"], [(5,), (3, 10), (2, 3, 1), (0, 3)]
    ):
        yield Case(op, data(*extents) * 50)
    for dtype, rows in itertools.product(TYPES[:3], [4, 1]):
        logits, labels = data(4, 7, dtype=dtype), abs(data(rows, 7, dtype=dtype))
        yield Case("SoftmaxCrossEntropyWithLogits", logits, labels)
    for label in [2, 3, -1]:
        labels = ints([0, label], "i8")
        yield Case("SparseSoftmaxCrossEntropyWithLogits", data(2, 3), labels)


def matrices() -> Iterator[Case]:
    for a, b in itertools.product([False, True], repeat=2):
        left, right = (5, 3) if a else (3, 5), (19, 5) if b else (5, 19)
        for dtype in ["f4", "f8", "i4"]:
            x, y = data(*left, dtype=dtype), data(*right, dtype=dtype)
            yield Case("MatMul", x, y, a, b)
        yield Case("BatchMatMul", data(2, *left), data(2, *right), a, b)
        yield Case("BatchMatMulV2", data(2, 1, *left), data(3, *right), a, b)
    for m, k, n in [(1, 1, 1), (0, 2, 3), (2, 0, 3), (33, 70, 1)]:
        yield Case("MatMul", data(m, k), data(k, n))
    yield Case("MatMul", data(2, 3), data(2, 3))
    yield Case("BatchMatMul", data(2, 2, 3), data(1, 3, 2))


def in_both_formats(case: Case, *images: int) -> Iterator[Case]:
    """Adds an NCHW form, in which the inputs `images` are transposed."""

    def move(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return np.moveaxis(value, -1, 1).copy() if value.ndim >= 4 else value
        step = len(value) // 4
        return value[:step] + value[-step:] + value[step:-step]

    yield case
    if RNG.random() < 0.75:
        return
    inputs = [move(x) if i in images else x for i, x in enumerate(case.inputs)]
    attributes = {
        key: move(value) if isinstance(value, list) else value
        for key, value in case.attributes.items()
    }
    other = Case(case.op, *inputs, **attributes, data_format="NCHW")
    other.outputs = case.outputs
    other.stand_in = (case, (lambda x: x) if "Filter" in case.op else move)
    yield other


def windows(
    size: tuple[int, int], strides: tuple[int, int], padding: str
) -> tuple[dict[str, Any], tuple[int, ...]]:
    """The attributes, and the batch, height and width that 2x7x8 images give."""
    attributes: dict[str, Any] = {"strides": [1, *strides, 1], "padding": padding}
    padded = [7, 8] if padding == "VALID" else [6 + size[0], 7 + size[1]]
    if padding == "EXPLICIT":
        attributes["explicit_paddings"] = [0, 0, 1, 0, 0, 1, 0, 0]
        padded = [8, 9]
    extents = zip(padded, size, strides, strict=True)
    return attributes, (2, *((n - k) // s + 1 for n, k, s in extents))


def convolutions() -> Iterator[Case]:
    forms = [
        ((3, 3), (1, 1), (1, 1)),
        ((1, 1), (2, 2), (1, 1)),
        ((2, 5), (2, 2), (1, 1)),
        ((3, 2), (2, 3), (1, 1)),
        ((3, 2), (1, 1), (2, 3)),
        ((2, 3), (3, 2), (2, 2)),
    ]
    filters = [("Conv2D", 4, 3, 3), ("Conv2D", 2, 6, 6)]
    filters += [("DepthwiseConv2dNative", 4, m, 4 * m) for m in [1, 2]]
    for (size, strides, gaps), padding, (op, k, c, depth) in itertools.product(
        forms, ["SAME", "VALID", "EXPLICIT"], filters
    ):
        # TensorFlow's depthwise kernels ignore dilations, and take one stride.
        if op != "Conv2D" and (gaps != (1, 1) or strides[0] != strides[1]):
            continue
        span = ((size[0] - 1) * gaps[0] + 1, (size[1] - 1) * gaps[1] + 1)
        attributes, output = windows(span, strides, padding)
        attributes["dilations"] = [1, *gaps, 1]
        x, w, dy = data(2, 7, 8, 4), data(*size, k, c), data(*output, depth)
        yield from in_both_formats(Case(op, x, w, **attributes), 0)
        for name, inputs, linear in [
            ("BackpropInput", (x.shape, w, dy), 0),
            ("BackpropFilter", (x, w.shape, dy), 1),
        ]:
            case = Case(op + name, *inputs, **attributes)
            if k == 2 or gaps != (1, 1):
                case.stand_in = differentiate(Case(op, x, w, **attributes), linear, dy)
                yield case
            else:
                yield from in_both_formats(case, 0, 2)
    plain = {"strides": [1, 1, 1, 1], "padding": "VALID"}
    for shape in [(0, 4, 4, 2), (1, 2, 4, 2), (1, 1, 4, 2), (1, 4, 4, 3)]:
        yield Case("Conv2D", data(*shape), data(3, 3, 2, 2), **plain)
    dy = data(1, 2, 2, 2)
    yield Case("Conv2DBackpropInput", (4, 4), data(3, 3, 5, 2), dy, **plain)


def differentiate(
    forward: Case, position: int, dy: Any
) -> tuple[Case, Callable[[Any], Any]]:
    """Groups and dilations lack gradient kernels, but a convolution is linear."""

    def probe(_: Any) -> Any:
        with tf.Graph().as_default(), tf.Session() as session:
            feeds: dict[str, Any] = {}
            (y,) = forward.build(feeds)
            run = session.make_callable(y, [name + ":0" for name in feeds])
            inputs, shape = list(feeds.values()), forward.inputs[position].shape
            slopes = []
            for unit in np.eye(np.prod(shape), dtype="f4"):
                inputs[position] = unit.reshape(shape)
                slopes.append(np.vdot(run(*inputs), dy))
            return np.reshape(slopes, shape)

    return forward, probe


def pooling() -> Iterator[Case]:
    forms = [((2, 2), (2, 2)), ((3, 3), (2, 2)), ((3, 2), (1, 1)), ((2, 3), (3, 4))]
    for (size, strides), padding in itertools.product(
        forms, ["SAME", "VALID", "EXPLICIT"]
    ):
        attributes, output = windows(size, strides, padding)
        attributes["ksize"] = [1, *size, 1]
        # Whole numbers make ties.
        x, dy = data(2, 7, 8, 3).round(), data(*output, 3)
        yield from in_both_formats(Case("MaxPool", x, **attributes), 0)
        gradient = Case("MaxPoolGrad", x, dy, dy, **attributes)
        yield from in_both_formats(gradient, 0, 1, 2)
        if padding != "EXPLICIT":
            yield from in_both_formats(Case("AvgPool", x, **attributes), 0)
            gradient = Case("AvgPoolGrad", x.shape, dy, **attributes)
            yield from in_both_formats(gradient, 0, 1)
    for dtype in ["f2", "i4", "u1"]:
        x = data(1, 3, 3, 2, dtype=dtype)
        yield Case("MaxPool", x, [1, 2, 2, 1], [1, 1, 1, 1], "SAME")


def normalization() -> Iterator[Case]:
    for version, training, dtype in itertools.product(
        ["", "V2", "V3"], [False, True], ["f4", "f2"]
    ):
        x, dy = data(2, 3, 4, 5, dtype=dtype), data(2, 3, 4, 5, dtype=dtype)
        scale, offset, mean, variance = data(5), data(5), data(5), abs(data(5))
        options = {"is_training": training, "epsilon": 0.01}
        for factor in [1.0, 0.25]:
            inputs = [x, scale, offset, mean, variance]
            if training and factor == 1:
                inputs[3:] = [data(0), data(0)]
            case = Case("FusedBatchNorm" + version, *inputs, **options)
            case.attributes["exponential_avg_factor"] = factor
            # TensorFlow leaves the other outputs uninitialized.
            case.outputs = slice(5 if training else 3)
            yield from in_both_formats(case, 0)
        inputs = [dy, x, scale, mean, variance] + [data()] * (version == "V3")
        case = Case("FusedBatchNormGrad" + version, *inputs, **options)
        yield from in_both_formats(case, 0, 1)


def movement() -> Iterator[Case]:
    for x in [data(2, 3, 4), data(2, 3, 4, dtype="u1"), data(2, 0, 4, dtype="?")]:
        yield from (Case(op, x) for op in ["Shape", "Size", "Rank"])
        yield Case("ShapeN", [x, x[0]], tf.int64)
        for shape in [(-1,), (4, -1, 2), (0, -1), (5, -1), (-1, -1)]:
            yield Case("Reshape", x, shape)
        for order in [(2, 0, 1), (0, 1, 2), (0, 0, 1)]:
            yield Case("Transpose", x, order)
        for axis in [0, -1, 4]:
            yield Case("ExpandDims", x, axis)
            yield Case("Pack", [x, x[::-1].copy()], axis)
            yield Case("ConcatV2", [x, x[::-1].copy(), x], axis)
            yield Case("ReverseV2", x, (axis,))
            yield Case("Split", axis, x, 2)
        yield Case("Concat", 2, [x[..., :0], x, x[..., :1].copy()])
        yield Case("Unpack", x, 4, -1)
        yield from (Case("SplitV", x, s, 2, 3) for s in [(1, -1, 0), (1, 1, 1)])
        yield from (Case("Tile", x, m) for m in [(2, 1, 3), (1, 0, 1), (1, -1, 1)])
        yield from (Case("Slice", x, (1, 0, 1), (1, -1, n)) for n in [2, 0, 4])
        yield Case("Pad", x, ((1, 0), (0, 2), (1, 1)))
        yield Case("PadV2", x, ((1, 0), (0, 2), (1, 1)), np.ones((), x.dtype))
        yield Case("Fill", x.shape, np.ones((), x.dtype))
    for mode, amount in itertools.product(["REFLECT", "SYMMETRIC"], [2, 3, 4]):
        yield Case("MirrorPad", data(3, 4), ((1, amount), (amount, 0)), mode)
    yield from (Case("Squeeze", data(1, 3, 1), axes) for axes in [[], [-1], [1]])
    yield Case("Reshape", data(1, 1), ())
    yield Case("BroadcastArgs", (2, 1, 3), (5, 1))
    yield Case("ConcatOffset", -1, [(2, 3), (2, 5), (2, 1)])
    yield from (Case("InvertPermutation", p) for p in [(2, 0, 1), (1, 1, 0), ()])
    for bounds in [(0, 7, 2), (5, -4, -3), (3, 3, 1), (0, 3, -1), (0, 3, 0)]:
        yield Case("Range", *bounds)
        yield Case("Range", *(bound * 0.3 for bound in bounds))


def slices() -> Iterator[Case]:
    for _ in range(120):
        x, count = data(4, 5, 3), RNG.integers(1, 5)
        begin, end = (tuple(RNG.integers(-6, 7, count).tolist()) for _ in range(2))
        strides = tuple(RNG.choice([1, 1, 1, 2, -1, -2, 9], count).tolist())
        masks = [
            sum(int(RNG.random() < chance) << i for i in range(count))
            for chance in [0.5, 0.5, 0.1, 0.2, 0.15]
        ]
        case = Case("StridedSlice", x, begin, end, strides, *masks)
        yield case
        if consult(case) == "runs":
            dy = case.expected[0]
            yield Case("StridedSliceGrad", x.shape, begin, end, strides, dy, *masks)


def indexing() -> Iterator[Case]:
    x = data(2, 4, 3)
    for indices in [ints(1), ints([[1, 0, 1], [0, 0, 1]], "i8"), ints([]), ints([4])]:
        yield Case("Gather", x, indices)
        for axis, batch in [(0, 0), (1, 0), (-1, 0), (1, 1), (2, 1), (2, -1)]:
            yield Case("GatherV2", x, indices, axis, batch)
    yield Case("GatherV2", x, ints([-1]), 0)
    for dtype, axis in itertools.product(["i4", "u1"], [-1, 0, 1]):
        yield Case("OneHot", data(3, 4, dtype=dtype), 6, 2.5, -1.0, axis)
    for ids in [[1, 1], [[0, 2, -1, 2], [2, 0, 0, 0]], [0, 3], 1]:
        yield Case("UnsortedSegmentSum", x, ints(ids), 3)
    parts = [data(3, 2), data(2), data(1, 2, 2)]
    yield Case("DynamicStitch", [(0, 4, 2), 1, ((3, 0),)], parts)


def images() -> Iterator[Case]:
    modes = [(False, False), (True, False), (False, True), (True, True)]
    sizes = [(1, 1), (5, 7), (10, 14), (20, 7), (3, 4), (15, 23), (37, 2), (0, 3)]
    for op, mode, size in itertools.product(
        ["ResizeBilinear", "ResizeNearestNeighbor"], modes, sizes
    ):
        dtype = RNG.choice(["f4", "f4", "u1", "f2", "i4", "f8"])
        yield Case(op, data(2, 5, 7, 3, dtype=dtype), size, *mode)
    for blocks, margins in [
        ((2, 3), ((0, 0), (0, 0))),
        ((2, 2), ((1, 1), (3, 1))),
        ((3,), ((2, 0),)),
        ((1, 2, 3), ((0, 1), (0, 0), (0, 0))),
        ((3, 2), ((0, 0), (0, 0))),
        ((2, 2), ((9, 1), (0, 0))),
    ]:
        yield Case("SpaceToBatchND", data(2, 4, 6, 3), blocks, margins)
        yield Case("BatchToSpaceND", data(12, 4, 6, 3), blocks, margins)
    for op, side in itertools.product(["SpaceToDepth", "DepthToSpace"], [2, 3]):
        yield from in_both_formats(Case(op, data(2, 4, 6, 8), block_size=side), 0)


def einsums() -> Iterator[Case]:
    for equation, *shapes in [
        ("ij,jk->ik", (3, 4), (4, 5)),
        ("abc,cde->abde", (2, 3, 4), (4, 2, 5)),
        ("aecd,abcd->acbe", (2, 3, 2, 4), (2, 5, 2, 4)),
        ("...ij,...jk->...ik", (2, 1, 3, 4), (5, 4, 2)),
        ("i...,...i->i...", (2, 3), (1, 2)),
        ("ij,kl->il", (2, 3), (4, 5)),
        ("i,j->ji", (2,), (3,)),
        (",i->", (), (3,)),
        ("ii->i", (3, 3)),
        ("iji->", (3, 2, 3)),
        ("i->ii", (3,)),
        ("ij,jk->ik", (3, 0), (0, 5)),
        ("ij,jk->ik", (3, 4), (1, 5)),
        ("...i->i", (2, 3)),
        ("ij->k", (2, 3)),
        ("ij->i", (2, 3, 4)),
    ]:
        for dtype in ["f4", "i4"]:
            yield Case("Einsum", [data(*s, dtype=dtype) for s in shapes], equation)


def checks() -> Iterator[Case]:
    for dtype in TYPES[:3]:
        for x in [data(3, 4, dtype=dtype), edges(dtype)[:-1], edges(dtype)[-1:]]:
            yield Case("CheckNumerics", x, "a message")
    for shape in [None, [2, None], [2], [3, 3]]:
        yield Case("EnsureShape", data(2, 3), tf.TensorShape(shape))


def long_sums() -> Iterator[Case]:
    for dtype, op in itertools.product(TYPES[:2], ["Sum", "Mean"]):
        x = np.full((300, 7, 1001), 0.1, dtype)
        yield from (Case(op, x, axes) for axes in [(0, 1, 2), (1, 2)])


def random() -> Iterator[Case]:
    for op, dtype, shape in itertools.product(
        ["RandomUniform", "RandomStandardNormal", "TruncatedNormal"],
        [tf.float32, tf.float64, tf.float16],
        [(), (0, 2), (37, 11)],
    ):
        yield Case(op, shape, dtype, seed=-(2**40) - 7, seed2=2**35 + 3)
    for low, high in [(-3, 10), (-(2**31), 2**31 - 1), (-(2**50), 2**62), (2, 2)]:
        yield Case("RandomUniformInt", (5, 7), low, high, seed=0, seed2=5)


FAMILIES = [elementwise, reductions, matrices, convolutions, pooling, normalization]
FAMILIES += [movement, slices, indexing, images, einsums, checks, long_sums, random]


def consult(case: Case) -> str:
    """Runs the case twice in TensorFlow, and keeps the second run's results."""
    model, adapt = case.stand_in or (case, lambda x: x)
    config = tf.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    config.graph_options.optimizer_options.opt_level = tf.OptimizerOptions.L0
    with tf.Graph().as_default(), tf.Session(config=config) as session:
        feeds: dict[str, Any] = {}
        try:
            outputs = model.build(feeds)
            for _ in range(2):
                values = session.run(outputs, {n + ":0": v for n, v in feeds.items()})
        except (TypeError, ValueError, tf.errors.UnimplementedError):
            return "has no kernel"
        except tf.errors.OpError as error:
            return "has no kernel" if "No OpKernel" in str(error) else "refuses"
    case.expected = [adapt(np.asarray(value)) for value in values]
    return "runs"


def run_weft(cases: list[Case], command: list[str]) -> list[list[Any]] | str:
    """Returns the outputs of each case in its second run, or the error."""
    feeds: dict[str, Any] = {}
    with tf.Graph().as_default() as graph:
        names = [[t.name.removesuffix(":0") for t in c.build(feeds)] for c in cases]
    definition = graph.as_graph_def()
    # Weft must know the defaults, as it must for a SavedModel.
    for node in definition.node:
        for attr in REGISTRY.get(node.op).attr:
            if attr.HasField("default_value") and (
                node.attr[attr.name] == attr.default_value
            ):
                del node.attr[attr.name]
    for node in definition.node:
        if node.name.startswith("constant"):
            node.op = "Const"
            node.attr.pop("shape", None)
            value = tf.make_tensor_proto(feeds.pop(node.name))
            node.attr["value"].tensor.CopyFrom(value)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "graph.pb").write_bytes(definition.SerializeToString())
        command = [*command, "graph.pb", "--repeat=2"]
        for name, value in feeds.items():
            np.save(Path(folder, name), value)
            command.append(f"--feed={name}={name}.npy")
        command += [f"--fetch={name}={name}.npy" for name in itertools.chain(*names)]
        run = subprocess.run(command, cwd=folder, capture_output=True, check=False)
        if run.returncode != 0:
            return f"exit status {run.returncode}: {run.stderr.decode()[:400]}"
        return [[np.load(Path(folder, n + ".npy")) for n in own] for own in names]


def find_difference(actual: Any, expected: Any) -> str | None:
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return f"{actual.dtype}{actual.shape}, not {expected.dtype}{expected.shape}"
    same = actual == expected
    if tolerance := TOLERANCES.get(actual.dtype.name):
        same = np.isclose(actual, expected, tolerance, tolerance, equal_nan=True)
    if np.all(same):
        return None
    places = np.argwhere(~same)[:4].tolist()
    return f"{actual[~same][:4]}, not {expected[~same][:4]}, at {places}"


def compare(cases: list[Case], command: list[str]) -> Iterator[str]:
    """Runs the cases as one graph, and halves it to find one that fails."""
    results = run_weft(cases, command)
    if isinstance(results, list):
        for case, outputs in zip(cases, results, strict=True):
            for actual, expected in zip(outputs, case.expected, strict=True):
                if difference := find_difference(actual, expected):
                    yield f"{case}: {difference}"
    elif len(cases) == 1:
        yield f"{cases[0]}: {results}"
    else:
        yield from compare(cases[: len(cases) // 2], command)
        yield from compare(cases[len(cases) // 2 :], command)


def check(cases: list[Case], command: list[str], tally: Counter[str]) -> Iterator[str]:
    valid = []
    for case in cases:
        verdict = consult(case)
        tally[verdict] += 1
        if verdict == "runs":
            valid.append(case)
        elif verdict == "refuses":
            result = run_weft([case], command)
            if not isinstance(result, str):
                yield f"{case}: not refused"
            elif not result.startswith("exit status 1:"):
                yield f"{case}: {result}"
    for start in range(0, len(valid), BATCH):
        yield from compare(valid[start : start + BATCH], command)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    built = Path(__file__).parent.parent / "build/bin/weft-run"
    parser.add_argument("--weft-run", type=Path, default=built)
    parser.add_argument("--ops", default="", help="a regular expression for op names")
    parser.add_argument("flags", nargs="*", help="flags for weft-run")
    options = parser.parse_args()

    tf.disable_eager_execution()
    cases = [c for f in FAMILIES for c in f() if re.search(options.ops, c.op)]
    command = [str(options.weft_run.resolve()), *options.flags]
    tally: Counter[str] = Counter()
    differences = 0
    for difference in check(cases, command, tally):
        differences += 1
        print(difference, flush=True)
    counts = ", ".join(f"{verdict}: {count}" for verdict, count in tally.items())
    print(f"TensorFlow {tf.__version__} {counts}. Differences: {differences}")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
