"""The benchmark that bench/run starts: Weft against Halide, on the same pipelines."""
