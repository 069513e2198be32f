weft_add_passes(Target)
