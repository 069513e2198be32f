weft_add_component(WeftTargetTransforms
  AdjustAccesses.cpp
  CallLibm.cpp
  ConvertToLLVM.cpp
  Pipeline.cpp
  SeparateBuffers.cpp
  ShareLoops.cpp
)
