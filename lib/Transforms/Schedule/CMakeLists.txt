weft_add_component(WeftScheduleTransforms
  ApplyWinograd.cpp
  CascadeWindows.cpp
  CheckSchedule.cpp
  ChooseTails.cpp
  DeriveStages.cpp
  ExpandReductions.cpp
  FoldNorms.cpp
  InlineStages.cpp
  KeepCombiners.cpp
  OrderRealizations.cpp
  PackDotProducts.cpp
  RelaxSchedule.cpp
  ResolveNative.cpp
  RFactor.cpp
  SelectProcessor.cpp
  LINK WeftTransformUtils)
