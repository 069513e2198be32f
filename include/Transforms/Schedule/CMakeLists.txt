weft_add_passes(Schedule)
