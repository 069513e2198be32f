weft_add_component(WeftGraphTransforms
  ExpandForLoops.cpp
  ExpandPads.cpp
  ExpandRandom.cpp
  ExpandVariables.cpp
  InlineCalls.cpp
  OrderState.cpp
  PruneSchedule.cpp
  PruneToEntries.cpp
  SelectSchedule.cpp
  Subgraph.cpp
  UniqueNames.cpp
  LINK WeftAnalysis)
