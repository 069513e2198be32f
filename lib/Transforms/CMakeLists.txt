weft_add_component(WeftTransforms
  Dialects.cpp
  # It runs a whole pipeline, and so cannot be in the library of its phase.
  Import/CompileInPlace.cpp
  Pipelines.cpp
  LINK
  WeftArithmeticTransforms
  WeftGpuTransforms
  WeftGraphTransforms
  WeftImportTransforms
  WeftLoopsTransforms
  WeftOffloadTransforms
  WeftOptimizeTransforms
  WeftScheduleTransforms
  WeftTargetTransforms)
