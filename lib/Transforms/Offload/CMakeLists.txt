weft_add_component(WeftOffloadTransforms
  Accesses.cpp
  CallRuntime.cpp
  DeviceBuffers.cpp
  PlaceBuffers.cpp
  LINK WeftOffloadDialect WeftRuntime WeftTransformUtils)
