weft_add_component(WeftGraphToNest
  BodyEmitter.cpp
  CheckBounds.cpp
  EmitEntries.cpp
  LimitRegions.cpp
  LoopRanges.cpp
  MaterializeLoops.cpp
  PipelineRegions.cpp
  SplitPhases.cpp
  TensorBinder.cpp
  LINK WeftGraphTransforms WeftTransformUtils)
