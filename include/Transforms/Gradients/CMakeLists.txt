weft_add_passes(Gradients)
