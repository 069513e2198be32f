weft_add_component(WeftGraphToNest
  BodyEmitter.cpp
  BoxLoops.cpp
  CheckBounds.cpp
  EmitEntries.cpp
  EmitExterns.cpp
  EmitSteps.cpp
  EmitTiledSteps.cpp
  LimitRegions.cpp
  LoopRanges.cpp
  MaterializeLoops.cpp
  PartBinder.cpp
  PipelineRegions.cpp
  ScopeEmitter.cpp
  SplitPhases.cpp
  TensorBinder.cpp
  LINK WeftGraphTransforms WeftTransformUtils)
