weft_add_component(WeftScheduleDialect
  ScheduleDialect.cpp
  ScheduleOps.cpp
  LINK WeftGraphDialect)
