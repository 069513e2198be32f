"""Writes digits.pbtxt. Only this script needs TensorFlow."""

import importlib
from pathlib import Path

tf = importlib.import_module("tensorflow").compat.v1
tf.disable_v2_behavior()

with tf.Graph().as_default() as graph:
    # Each of the 8 x 8 pixels counts from 0 to 16.
    images = tf.placeholder(tf.float32, [None, 64], name="images")
    labels = tf.placeholder(tf.int64, [None], name="labels")

    w1 = tf.Variable(tf.truncated_normal([64, 64], stddev=0.1, seed=1), name="w1")
    b1 = tf.Variable(tf.zeros([64]), name="b1")
    w2 = tf.Variable(tf.truncated_normal([64, 10], stddev=0.1, seed=2), name="w2")
    b2 = tf.Variable(tf.zeros([10]), name="b2")
    hidden = tf.nn.relu(tf.nn.bias_add(tf.matmul(images / 16, w1), b1))
    logits = tf.nn.bias_add(tf.matmul(hidden, w2), b2)

    losses = tf.nn.sparse_softmax_cross_entropy_with_logits(
        labels=labels, logits=logits
    )
    loss = tf.reduce_mean(losses, name="loss")
    tf.train.MomentumOptimizer(0.2, 0.9).minimize(loss, name="train")
    digits = tf.argmax(logits, 1, name="digits")
    tf.reduce_mean(tf.cast(tf.equal(digits, labels), tf.float32), name="accuracy")
    tf.global_variables_initializer()

definition = graph.as_graph_def()
for node in definition.node:
    for hint in [name for name in node.attr if name.startswith("_")]:
        del node.attr[hint]

# A line for each node keeps the file short.
text_format = importlib.import_module("google.protobuf.text_format")
lines = ["# Written by make_graph.py."]
for node in definition.node:
    lines.append(f"node {{ {text_format.MessageToString(node, as_one_line=True)} }}")
lines.append(f"versions {{ producer: {definition.versions.producer} }}")
Path(__file__).with_name("digits.pbtxt").write_text("\n".join(lines) + "\n")
