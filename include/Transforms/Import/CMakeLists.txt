weft_add_passes(Import)
