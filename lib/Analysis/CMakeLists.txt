weft_add_component(WeftAnalysis
  DerivedNodes.cpp
  GpuLegality.cpp
  IndexReader.cpp
  LoopLegality.cpp
  LoopPlan.cpp
  NodeGraph.cpp
  Placement.cpp
  RealizationOrder.cpp
  ResultRanges.cpp
  RootRegions.cpp
  SchedulePlan.cpp
  ScheduleTable.cpp
  TensorTable.cpp
  UpdateTraits.cpp
  ValueRanges.cpp
  LINK WeftAlgebra WeftNestDialect WeftScheduleDialect)
