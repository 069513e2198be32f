weft_add_component(WeftStorageTransforms
  FlattenStorage.cpp
  HoistAllocations.cpp
  PatchInPlace.cpp
  PlanMemory.cpp
  ReadInPlace.cpp
  ReuseAllocations.cpp
  SpecializeStrides.cpp
  UpdateInPlace.cpp
  LINK WeftTransformUtils)
