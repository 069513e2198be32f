weft_add_component(WeftSimulator
  CheckAccess.cpp
  DescribeAccess.cpp
  Driver.cpp
  Instrument.cpp
  Kernels.cpp
  Launch.cpp
  MakeResumable.cpp
  Memory.cpp

  LINK WeftCodeGen WeftOffloadDialect WeftToLLVM)
target_include_directories(WeftSimulator PRIVATE ${PROJECT_SOURCE_DIR}/runtime/Gpu)
