"""Times gradients against PyTorch, JAX and Halide."""
