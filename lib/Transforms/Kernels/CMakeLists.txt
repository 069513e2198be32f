weft_add_component(WeftKernelsTransforms
  HoistCalls.cpp
  InlineGrids.cpp
  MergeKernels.cpp
  OutlineKernels.cpp
  PrepareConstants.cpp
  LINK WeftTransformUtils)
