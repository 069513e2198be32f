weft_add_dialect(TMTensor tm_tensor)
