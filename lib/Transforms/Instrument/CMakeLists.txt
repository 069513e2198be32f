weft_add_component(WeftInstrumentTransforms
  CheckStorage.cpp
  CountFlops.cpp
  CountStorage.cpp
  CountWork.cpp
  ExplainLoops.cpp
  ExplainLosses.cpp
  MarkStages.cpp
  TraceStores.cpp
  LINK WeftTransformUtils)
