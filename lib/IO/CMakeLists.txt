weft_add_component(WeftIO Buffer.cpp Tensor.cpp)
