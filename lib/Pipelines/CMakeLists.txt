weft_add_component(WeftTransforms
  Dialects.cpp
  DrawGraph.cpp
  Drawing.cpp
  Hosts/CompileInPlace.cpp
  Hosts/EmitCalls.cpp
  Hosts/FindInsertions.cpp
  Hosts/FindMemRefParts.cpp
  Hosts/FindTensorParts.cpp
  Hosts/ImportParts.cpp
  Hosts/Overlap.cpp
  Hosts/PartCompiler.cpp
  Hosts/RewriteOnTensors.cpp
  Hosts/ShareSchedules.cpp
  Hosts/TransformOps.cpp
  Phases.cpp
  Pipelines.cpp
  VerifyPhase.cpp

  LINK
  WeftArithmeticTransforms
  WeftAutoSchedule
  WeftBoundsTransforms
  WeftCpuTransforms
  WeftGpuTransforms
  WeftGraphToNest
  WeftGradientTransforms
  WeftGraphTransforms
  WeftInstrumentTransforms
  WeftKernelsTransforms
  WeftLoopsTransforms
  WeftNestToStandard
  WeftScheduleTransforms
  WeftStorageTransforms
  WeftTensorToGraph
  WeftToLLVM
  WeftToNVVM
  WeftVectorizeTransforms)

# Otherwise upstream's header calls a check that its release builds lack.
set_source_files_properties(Hosts/TransformOps.cpp PROPERTIES
  COMPILE_DEFINITIONS NDEBUG)
