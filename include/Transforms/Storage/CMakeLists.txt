weft_add_passes(Storage)
