weft_add_component(WeftTransformUtils
  Checks.cpp
  Graphs.cpp
  IndexEmitter.cpp
  Shuffles.cpp
  Storage.cpp
  LINK WeftAnalysis WeftSupport)
