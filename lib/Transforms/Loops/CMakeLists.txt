weft_add_component(WeftLoopsTransforms
  PartitionLoops.cpp
  PrefetchPanels.cpp
  PromoteAccumulators.cpp
  ScalarizeTails.cpp
  SimplifyIndices.cpp
  TrimLoops.cpp
  UnrollLoops.cpp
  UnswitchTiles.cpp
  LINK WeftTransformUtils)
