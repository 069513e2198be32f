weft_add_component(WeftTransforms
  Dialects.cpp
  Pipelines.cpp
  LINK
  WeftArithmeticTransforms
  WeftGraphTransforms
  WeftNestDialect
  WeftTargetTransforms)
