weft_add_passes(ToNVVM)
