weft_add_component(WeftLoopsTransforms
  PartitionLoops.cpp
  ScalarizeTails.cpp
  SimplifyIndices.cpp
  UnrollLoops.cpp
  LINK WeftTransformUtils)
