"""Writes the trained models in models/. Needs the tensorflow-cpu package."""

import importlib
import shutil
from pathlib import Path
from typing import Any

tf: Any = importlib.import_module("tensorflow")
np: Any = importlib.import_module("numpy")

FOLDER = Path(__file__).parent / "models"


def write_functions() -> None:
    """TF2: nested calls, conditions, an assertion, state and three signatures."""
    model = tf.Module()
    model.w = tf.Variable([[1.0, 2.0], [3.0, 4.0]], name="w")
    model.is_on = tf.Variable(True, name="is_on")
    model.calls = tf.Variable(40, name="calls")

    @tf.function
    def layer(x: Any) -> Any:
        return tf.nn.leaky_relu(x @ model.w)

    @tf.function(input_signature=[tf.TensorSpec([None, 2])])
    def predict(x: Any) -> Any:
        top, bottom = tf.split(layer(x), 2, axis=1)
        return {"y": tf.where(model.is_on, layer(layer(x)), x), "gap": bottom - top}

    @tf.function(input_signature=[tf.TensorSpec([], tf.int32)])
    def count(x: Any) -> Any:
        before = model.calls.read_value()
        model.calls.assign_add(x)
        return {"before": before, "after": model.calls.read_value()}

    @tf.function(input_signature=[tf.TensorSpec([], tf.int32)])
    def pick(row: Any) -> Any:
        tf.debugging.assert_greater(row, -5, "far too low")
        return {
            "y": tf.cond(row < 2, lambda: tf.gather(model.w, row), lambda: -model.w[0])
        }

    signatures = {"serving_default": predict, "count": count, "pick": pick}
    tf.saved_model.save(model, str(FOLDER / "functions"), signatures)


def write_loops() -> None:
    """TF2: a `While` with a list, and one that holds an `If` and ends on its data."""
    model = tf.Module()
    model.decay = tf.Variable(0.5, name="decay")

    @tf.function(input_signature=[tf.TensorSpec([None, 2])])
    def scan(x: Any) -> Any:
        return {"y": tf.scan(lambda h, row: h * model.decay + row, x)}

    @tf.function(input_signature=[tf.TensorSpec([], tf.int32)])
    def collatz(n: Any) -> Any:
        state = tf.while_loop(
            lambda n, _: n > 1,
            lambda n, k: (
                tf.cond(n % 2 == 0, lambda: n // 2, lambda: 3 * n + 1),
                k + 1,
            ),
            (n, 0),
        )
        return {"steps": state[1]}

    signatures = {"serving_default": scan, "collatz": collatz}
    tf.saved_model.save(model, str(FOLDER / "loops"), signatures)


def write_shards() -> None:
    """TF1: variables in slices, on two devices, under keys of their own."""
    v1 = tf.compat.v1
    config = v1.ConfigProto(device_count={"CPU": 2})
    with v1.Graph().as_default(), v1.Session(config=config) as session:
        with v1.device("/cpu:0"):
            table = v1.get_variable(
                "table",
                [3, 200],
                partitioner=v1.fixed_size_partitioner(3, axis=1),
            )
        with v1.device("/cpu:1"):
            scale = v1.Variable(np.float16(0.5), name="scale", use_resource=False)
        tf.multiply(
            tf.convert_to_tensor(table)[2, ::66], tf.cast(scale, "float32"), "y"
        )
        saver = v1.train.Saver({"table": table, "renamed": scale}, sharded=True)
        session.run(scale.initializer)
        values = np.array_split(np.arange(600).reshape(3, 200), 3, axis=1)
        for part, value in zip(table, values, strict=True):
            part.load(value, session)
        saver.save(session, str(FOLDER / "sharded"), write_state=False)

    # The same checkpoint, for a graph that cuts the table another way.
    with v1.Graph().as_default():
        halves = v1.fixed_size_partitioner(2, axis=0)
        table = v1.get_variable("table", [3, 200], partitioner=halves)
        tf.identity(tf.convert_to_tensor(table)[1:, ::66], "y")
        v1.train.Saver().export_meta_graph(str(FOLDER / "recut.meta"))


shutil.rmtree(FOLDER, ignore_errors=True)
FOLDER.mkdir()
write_functions()
write_loops()
write_shards()
for name in "functions", "loops":
    (FOLDER / name / "fingerprint.pb").unlink()
    (FOLDER / name / "assets").rmdir()
