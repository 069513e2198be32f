weft_add_component(WeftCpuTransforms
  BypassFullMasks.cpp
  MaskOddVectors.cpp
  NarrowMasks.cpp
  PermuteWindows.cpp
  SelectDotProducts.cpp
  ShiftDivisions.cpp
  SplitOddVectors.cpp
  ZipTransposes.cpp
  LINK WeftTransformUtils)
