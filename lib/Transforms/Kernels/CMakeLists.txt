weft_add_component(WeftKernelsTransforms
  InlineGrids.cpp
  MergeKernels.cpp
  OutlineKernels.cpp
  LINK WeftTransformUtils)
