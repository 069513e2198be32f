"""Whole neural networks, in Weft, ONNX Runtime and IREE."""
