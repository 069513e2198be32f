"""Prints a small network with each structure that `auto` treats on its own.

All values are small integers, so no regrouping can change a result. The argument
is the size of the batch, or `?`.
"""

import math
import random
import sys

BATCH = sys.argv[1]
lines = []
random.seed(0)


def spell(shape):
    return "tensor<" + "x".join(map(str, shape)) + "xf32>"


def emit(text, shape, name):
    value = f"%v{len(lines)}"
    lines.append(f'  {value} = {text} loc("{name}")')
    return value, shape


def typed(*values):
    names = ", ".join(name for name, _ in values)
    return names + " : " + ", ".join(spell(shape) for _, shape in values)


def weights(*shape):
    def nest(rest):
        if not rest:
            return random.choice(["-1.0", "0.0", "0.0", "1.0"])
        return "[" + ", ".join(nest(rest[1:]) for _ in range(rest[0])) + "]"

    return emit(f"arith.constant dense<{nest(shape)}> : {spell(shape)}", shape, "w")


def zeros(*shape):
    extents = "[%batch]" if shape[0] == "?" else ""
    return emit(f"tensor.splat %zero{extents} : {spell(shape)}", shape, "zeros")


def named(op, x, w, shape, name, attributes=""):
    text = f"linalg.{op} {attributes} ins({typed(x, w)}) outs({typed(zeros(*shape))})"
    return emit(f"{text} -> {spell(shape)}", shape, name)


def squash(x):
    """Keeps the values small, and different."""
    shape = x[1]
    whole = spell(shape).replace("f32", "i32")
    extents = "[%batch]" if shape[0] == "?" else ""
    a, _ = emit(f"arith.fptosi {typed(x)} to {whole}", shape, "whole")
    b, _ = emit(f"tensor.splat %five{extents} : {whole}", shape, "five")
    c, _ = emit(f"arith.remsi {a}, {b} : {whole}", shape, "rest")
    return emit(f"arith.sitofp {c} : {whole} to {spell(shape)}", shape, "act")


def pad(x, by):
    n, c, h, w = x[1]
    shape = (n, c, h + 2 * by, w + 2 * by)
    text = (
        f"tensor.pad {x[0]} low[0, 0, {by}, {by}] high[0, 0, {by}, {by}] {{ "
        "^bb0(%a: index, %b: index, %c: index, %d: index): tensor.yield %zero : f32 }"
    )
    return emit(f"{text} : {spell(x[1])} to {spell(shape)}", shape, "pad")


def steps(stride, dilation):
    return (
        f"{{strides = dense<{stride}> : vector<2xi64>, "
        f"dilations = dense<{dilation}> : vector<2xi64>}}"
    )


def conv(x, outputs, size, name, stride=1, dilation=1):
    n, c, h, w = x[1]
    shape = (n, outputs, math.ceil(h / stride), math.ceil(w / stride))
    if size > 1:
        x = pad(x, size // 2 * dilation)
    filters = weights(outputs, c, size, size)
    attributes = steps(stride, dilation)
    return squash(named("conv_2d_nchw_fchw", x, filters, shape, name, attributes))


def depthwise(x):
    filters = weights(x[1][1], 3, 3)
    op = "depthwise_conv_2d_nchw_chw"
    return squash(named(op, pad(x, 1), filters, x[1], "depthwise", steps(1, 1)))


def reshape(op, x, groups, shape):
    sizes = ", ".join("%batch" if size == "?" else str(size) for size in shape)
    sizes = f"output_shape [{sizes}]" if op == "expand" else ""
    text = f"tensor.{op}_shape {x[0]} {groups} {sizes} : {spell(x[1])}"
    return emit(f"{text} into {spell(shape)}", shape, op)


def grouped(x, groups):
    n, c, h, w = x[1]
    parts, size = "[[0], [1, 2], [3], [4]]", c // groups
    split = reshape("expand", pad(x, 1), parts, (n, groups, size, h + 2, w + 2))
    filters = weights(groups, size, size, 3, 3)
    shape = (n, groups, size, h, w)
    y = named("conv_2d_ngchw_gfchw", split, filters, shape, "grouped", steps(1, 1))
    return squash(reshape("collapse", y, parts, x[1]))


shape = (BATCH, 3, 13, 21)
lines.append("  %c0 = arith.constant 0 : index")
lines.append(f"  %batch = tensor.dim %image, %c0 : {spell(shape)}")
lines.append("  %zero = arith.constant 0.0 : f32")
lines.append("  %five = arith.constant 5 : i32")
stem = conv(("%image", shape), 24, 3, "stem", stride=2)
x = conv(depthwise(conv(stem, 44, 1, "expand")), 24, 1, "project")
x = emit(f"arith.addf {x[0]}, {typed(stem)}", x[1], "residual")
x = conv(grouped(x, 2), 15, 3, "dilated", dilation=2)
x = reshape("collapse", x, "[[0], [1, 2, 3]]", (BATCH, math.prod(x[1][1:])))
x = named("matmul", x, weights(x[1][1], 37), (BATCH, 37), "dense")
print(f"func.func @layers(%image: {spell(shape)}) -> {spell(x[1])} {{")
print("\n".join(lines))
print(f"  return {typed(x)}\n}}")
