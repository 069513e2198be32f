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
  RegionInference.cpp
  SlideWindows.cpp
  SplitPhases.cpp
  TensorBinder.cpp
  LINK WeftGraphTransforms WeftTransformUtils)
