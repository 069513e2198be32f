weft_add_passes(Loops)
