weft_add_component(WeftSimulator
  CheckAccess.cpp
  DescribeAccess.cpp
  Driver.cpp
  Graphs.cpp
  Instrument.cpp
  Kernels.cpp
  Launch.cpp
  MakeResumable.cpp
  Matrices.cpp
  Memory.cpp

  LINK WeftCodeGen WeftOffloadDialect WeftToLLVM)
target_include_directories(WeftSimulator PRIVATE ${PROJECT_SOURCE_DIR}/runtime/Gpu)
