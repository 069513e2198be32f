weft_add_component(WeftInstrumentTransforms
  CheckStorage.cpp
  CountStorage.cpp
  CountWork.cpp
  ExplainLoops.cpp
  MarkStages.cpp
  LINK WeftTransformUtils)
