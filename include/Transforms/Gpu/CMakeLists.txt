weft_add_passes(Gpu)
