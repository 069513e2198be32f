weft_add_component(WeftTransforms Dialects.cpp Pipelines.cpp LINK
  WeftGraphDialect
  WeftGraphTransforms
  WeftScheduleDialect
  WeftTargetTransforms
  WeftArithmeticTransforms)
