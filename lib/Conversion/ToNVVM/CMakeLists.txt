weft_add_component(WeftToNVVM
  CallRuntime.cpp
  ConvertToNVVM.cpp
  OutlineLaunches.cpp
  LINK WeftOffloadDialect WeftToLLVM)
