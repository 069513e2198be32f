weft_add_component(WeftLoopsTransforms
  BodyEmitter.cpp
  CheckBounds.cpp
  CountWork.cpp
  EmitEntries.cpp
  ExplainLoops.cpp
  InferBounds.cpp
  LimitRegions.cpp
  LoopRanges.cpp
  MaterializeLoops.cpp
  PipelineRegions.cpp
  RegionInference.cpp
  RewindLoops.cpp
  SlideWindows.cpp
  SplitPhases.cpp
  SteadyWindow.cpp
  TensorBinder.cpp
  LINK WeftGraphTransforms WeftTransformUtils)
