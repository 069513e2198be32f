weft_add_component(WeftAnalysis
  NodeGraph.cpp
  ScheduleTable.cpp
  LINK WeftScheduleDialect)
