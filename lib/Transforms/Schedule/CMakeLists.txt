weft_add_component(WeftScheduleTransforms
  CheckSchedule.cpp
  DeriveStages.cpp
  InlineStages.cpp
  OrderRealizations.cpp
  RelaxSchedule.cpp
  ResolveNative.cpp
  RFactor.cpp
  LINK WeftTransformUtils)
