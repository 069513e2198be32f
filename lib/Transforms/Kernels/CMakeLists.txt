weft_add_component(WeftKernelsTransforms
  InlineGrids.cpp
  MergeKernels.cpp
  OutlineKernels.cpp
  PrepareConstants.cpp
  LINK WeftTransformUtils)
