weft_add_dialect(Offload offload)
