weft_add_component(WeftSession
  Checkpoints.cpp
  CompiledEntry.cpp
  CompiledGraph.cpp
  DeviceRuns.cpp
  Devices.cpp
  GpuProgram.cpp
  GuardedHeap.cpp
  ImportEntries.cpp
  ModuleSource.cpp
  Profiler.cpp
  Program.cpp
  Session.cpp
  StateLayout.cpp
  TensorFlowSource.cpp
  Ticker.cpp
  Tracer.cpp
  Variants.cpp
  Windows.cpp
  LINK WeftCodeGen WeftFrontend WeftIO WeftNestDialect WeftRuntime WeftSimulator
       WeftTMTensorDialect WeftTransforms
)
