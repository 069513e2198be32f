weft_add_component(WeftGraphTransforms
  AutoSchedule.cpp
  ExpandPads.cpp
  ExpandVariables.cpp
  OrderState.cpp
  PruneSchedule.cpp
  PruneToEntries.cpp
  RegisterTiles.cpp
  SelectSchedule.cpp
  Subgraph.cpp
  TileDirectives.cpp
  UniqueNames.cpp
  LINK WeftAnalysis)
