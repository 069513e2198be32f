weft_add_component(WeftGpuTransforms
  Accesses.cpp
  AlignVectors.cpp
  DeviceBuffers.cpp
  DivideRegisters.cpp
  LaunchKernels.cpp
  MapThreads.cpp
  PlaceBarriers.cpp
  PlaceBuffers.cpp
  PlaceKernelStorage.cpp
  ReduceInWarps.cpp
  ReportKernelChecks.cpp
  ScalarizeRegisters.cpp
  UseNativeAtomics.cpp
  LINK WeftOffloadDialect WeftTransformUtils)
