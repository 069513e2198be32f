weft_add_passes(Instrument)
