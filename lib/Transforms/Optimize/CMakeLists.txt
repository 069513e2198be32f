weft_add_component(WeftOptimizeTransforms
  CheckStorage.cpp
  ConvertToAffine.cpp
  FlattenStorage.cpp
  Lanes.cpp
  LowerAccumulates.cpp
  LowerAllocations.cpp
  LowerChecks.cpp
  PartitionLoops.cpp
  SimplifyIndices.cpp
  UnrollLoops.cpp
  VectorAccess.cpp
  VectorizeLoops.cpp
  LINK WeftTransformUtils)
