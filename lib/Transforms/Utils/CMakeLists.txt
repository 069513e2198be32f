weft_add_component(WeftTransformUtils
  Checks.cpp
  Graphs.cpp
  IndexEmitter.cpp
  Shuffles.cpp
  Sizes.cpp
  Storage.cpp
  LINK WeftAnalysis WeftSupport)
