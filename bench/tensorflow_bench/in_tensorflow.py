"""Builds the models, and runs them in TensorFlow."""

import math
from functools import partial
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf
from tensorflow.core.protobuf import config_pb2

from .measure import BATCH, CLASSES, Call, Measurement, Model, measure

Tensor = Any


def weights(*shape: int) -> Tensor:
    """Constants initialize it, so that both sides start from the same values."""
    scale = math.prod(shape[:-1]) ** -0.5
    values = np.random.default_rng(shape).normal(0, scale, shape)
    return tf.Variable(values.astype(np.float32))


def add_bias(x: Tensor) -> Tensor:
    return tf.nn.bias_add(x, tf.Variable(tf.zeros(x.shape[-1])))


def dense(x: Tensor, units: int) -> Tensor:
    return add_bias(tf.matmul(x, weights(x.shape[-1], units)))


def mlp(x: Tensor) -> Tensor:
    return dense(tf.nn.relu(dense(x, 256)), CLASSES)


def cnn(x: Tensor) -> Tensor:
    for channels in (16, 32):
        x = tf.nn.conv2d(x, weights(3, 3, x.shape[-1], channels), 1, "SAME")
        x = tf.nn.max_pool2d(tf.nn.relu(add_bias(x)), 2, 2, "VALID")
    return dense(tf.reshape(x, [BATCH, -1]), CLASSES)


def build_models() -> list[Model]:
    models = []
    for name, network, shape in ("MLP", mlp, (784,)), ("CNN", cnn, (28, 28, 1)):
        with tf.Graph().as_default() as graph:
            logits = network(tf.placeholder(tf.float32, (BATCH, *shape), "x"))
            labels = tf.placeholder(tf.float32, (BATCH, CLASSES), "labels")
            tf.nn.softmax(logits, name="probabilities")
            losses = tf.nn.softmax_cross_entropy_with_logits_v2(labels, logits)
            loss = tf.reduce_mean(losses, name="loss")
            tf.train.GradientDescentOptimizer(0.01).minimize(loss, name="train")
            tf.global_variables_initializer()
        models.append(Model(name, graph.as_graph_def().SerializeToString(), shape))
    return models


def prepare_run(session: Any, feeds: list[str], fetches: list[str]) -> Call:
    def find(name: str) -> Any:
        operation = session.graph.get_operation_by_name(name)
        return operation.outputs[0] if operation.outputs else operation

    fed, fetched = list(map(find, feeds)), list(map(find, fetches))
    return lambda *values: session.run(fetched, dict(zip(fed, values, strict=True)))


def prepare_callable(session: Any, feeds: list[str], fetches: list[str]) -> Call:
    """A callable skips the Python code of `Session.run`."""
    options = config_pb2.CallableOptions(feed=[f"{name}:0" for name in feeds])
    for name in fetches:
        if session.graph.get_operation_by_name(name).outputs:
            options.fetch.append(f"{name}:0")
        else:
            options.target.append(name)
    call: Call = session._make_callable_from_options(options)
    return call


def uses_xla(session: Any, model: Model, fetch: str) -> bool:
    feeds = {
        "x:0": np.zeros((BATCH, *model.input_shape)),
        "labels:0": np.zeros((BATCH, CLASSES)),
    }
    report = tf.RunMetadata()
    session.run(fetch, feeds, tf.RunOptions(output_partition_graphs=True), report)
    return any(n.op == "_XlaRun" for part in report.partition_graphs for n in part.node)


def run(
    model: Model, threads: int, xla: bool, op_threads: int, as_callable: bool
) -> Measurement:
    """`op_threads` run ops side by side. With -1, the caller runs them in turn."""
    config = tf.ConfigProto(
        intra_op_parallelism_threads=threads, inter_op_parallelism_threads=op_threads
    )
    config.graph_options.optimizer_options.global_jit_level = (
        tf.OptimizerOptions.ON_2 if xla else tf.OptimizerOptions.OFF
    )
    with tf.Graph().as_default(), tf.Session(config=config) as session:
        tf.import_graph_def(tf.GraphDef.FromString(model.graph), name="")
        prepare = prepare_callable if as_callable else prepare_run
        measurement = measure(model, partial(prepare, session))
        for fetch in "train", "probabilities":
            if uses_xla(session, model, fetch) != xla:
                raise RuntimeError(f"TensorFlow ignored xla={xla} for '{fetch}'")
    return measurement
