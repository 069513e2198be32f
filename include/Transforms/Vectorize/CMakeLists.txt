weft_add_passes(Vectorize)
