weft_add_component(WeftScheduleTransforms
  CheckSchedule.cpp
  ChooseTails.cpp
  DeriveStages.cpp
  DrawGraph.cpp
  Drawing.cpp
  InlineStages.cpp
  OrderRealizations.cpp
  RelaxSchedule.cpp
  ResolveNative.cpp
  RFactor.cpp
  SelectProcessor.cpp
  LINK WeftTransformUtils)
# Drawing runs the start of the pipeline on a copy, and writes a file.
target_link_libraries(WeftScheduleTransforms PRIVATE WeftIO WeftTransforms)
