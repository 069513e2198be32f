weft_add_passes(Kernels)
