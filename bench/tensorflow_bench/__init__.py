"""Times training and inference in Weft, and in TensorFlow with and without XLA."""
