find_package(JPEG REQUIRED)
find_package(PNG 1.6.31 REQUIRED)

weft_add_component(WeftIO
  Buffer.cpp
  Checkpoint.cpp
  Image.cpp
  Jpeg.cpp
  Literal.cpp
  Npy.cpp
  OutputFile.cpp
  Png.cpp
  Safetensors.cpp
  SourceFile.cpp
  Tensor.cpp
  TensorFile.cpp
)
target_link_libraries(WeftIO PRIVATE JPEG::JPEG PNG::PNG)
