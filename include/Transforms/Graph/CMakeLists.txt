weft_add_passes(Graph)
