weft_add_component(WeftTransformUtils
  Checks.cpp
  Graphs.cpp
  IndexEmitter.cpp
  LINK WeftAnalysis)
