weft_add_passes(Offload)
