weft_add_component(WeftVectorizeTransforms
  Address.cpp
  FactorStencils.cpp
  Gather.cpp
  Lanes.cpp
  MergeLoads.cpp
  ReuseVectors.cpp
  ShiftedVectors.cpp
  StreamStores.cpp
  VectorAccess.cpp
  VectorizeLoops.cpp
  LINK WeftTransformUtils)
