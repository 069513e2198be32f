weft_add_passes(ToLLVM)
