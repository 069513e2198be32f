weft_add_passes(Optimize)
