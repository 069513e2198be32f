weft_add_component(WeftGraphTransforms
  ExpandPads.cpp
  ExpandVariables.cpp
  OrderState.cpp
  PruneSchedule.cpp
  PruneToEntries.cpp
  SelectSchedule.cpp
  Subgraph.cpp
  UniqueNames.cpp
  LINK WeftAnalysis)
