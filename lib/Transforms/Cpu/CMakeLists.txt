weft_add_component(WeftCpuTransforms
  CallLibm.cpp
  MaskOddVectors.cpp
  NarrowMasks.cpp
  PermuteWindows.cpp
  SelectDotProducts.cpp
  ShiftDivisions.cpp
  ZipTransposes.cpp
  LINK WeftTransformUtils)
