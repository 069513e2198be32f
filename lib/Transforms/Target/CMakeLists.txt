weft_add_component(WeftTargetTransforms
  AdjustAccesses.cpp
  CallLibm.cpp
  ConvertToLLVM.cpp
  MaskOddVectors.cpp
  MoveBfloatsAsBits.cpp
  NarrowMasks.cpp
  PermuteWindows.cpp
  PinMaskedLoads.cpp
  Pipeline.cpp
  SeparateBuffers.cpp
  ShareLoops.cpp
  ShiftDivisions.cpp
  SpillDistantValues.cpp
  SplitFunctions.cpp
  UseHugePages.cpp
  ZipTransposes.cpp
  LINK WeftTransformUtils)
