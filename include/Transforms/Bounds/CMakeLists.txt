weft_add_passes(Bounds)
