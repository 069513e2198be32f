weft_add_component(WeftGpuTransforms
  AlignVectors.cpp
  ConvertToNVVM.cpp
  DivideRegisters.cpp
  LaunchKernels.cpp
  MapThreads.cpp
  OutlineKernels.cpp
  PlaceBarriers.cpp
  PlaceKernelStorage.cpp
  ReduceInWarps.cpp
  ReportKernelChecks.cpp
  ScalarizeRegisters.cpp
  UseNativeAtomics.cpp
  LINK WeftTargetTransforms)
