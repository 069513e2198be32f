weft_add_component(WeftTransforms
  Dialects.cpp
  # These run pipelines, and so cannot be in the libraries of their phases.
  DrawGraph.cpp
  Drawing.cpp
  Import/CompileInPlace.cpp
  Pipelines.cpp
  LINK
  WeftArithmeticTransforms
  WeftGpuTransforms
  WeftGraphTransforms
  WeftIO
  WeftImportTransforms
  WeftLoopsTransforms
  WeftOffloadTransforms
  WeftOptimizeTransforms
  WeftScheduleTransforms
  WeftTargetTransforms)
