weft_add_component(WeftCpuTransforms
  MaskOddVectors.cpp
  NarrowMasks.cpp
  PermuteWindows.cpp
  SelectDotProducts.cpp
  ShiftDivisions.cpp
  SplitOddVectors.cpp
  ZipTransposes.cpp
  LINK WeftTransformUtils)
