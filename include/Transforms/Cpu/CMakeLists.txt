weft_add_passes(Cpu)
