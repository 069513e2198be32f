weft_add_component(WeftTransforms Dialects.cpp Pipelines.cpp LINK
  WeftGraphDialect
  WeftScheduleDialect
  WeftTargetTransforms
  WeftArithmeticTransforms)
