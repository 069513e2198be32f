weft_add_passes(Arithmetic)
