weft_add_passes(Pipeline)
