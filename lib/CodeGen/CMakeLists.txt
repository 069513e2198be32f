# The JIT's code calls LLVM's OpenMP runtime, whichever compiler builds Weft.
find_library(WEFT_OPENMP_LIBRARY omp HINTS ${LLVM_LIBRARY_DIRS} REQUIRED)

weft_add_component(WeftCodeGen
  Artifact.cpp
  Backend.cpp
  CFunctions.cpp
  Executable.cpp
  Ptx.cpp
  GlueBuilder.cpp
  GpuGlue.cpp
  Header.cpp
  Interface.cpp
  Linking.cpp
  ParallelRuntime.cpp
  ProcessorChoice.cpp
  StateFunctions.cpp
  TensorArguments.cpp
  Variants.cpp
  LINK WeftGraphDialect WeftNestDialect WeftRuntime WeftSupport ${WEFT_OPENMP_LIBRARY}
)
set_source_files_properties(Linking.cpp PROPERTIES COMPILE_DEFINITIONS
  "WEFT_C_COMPILER=\"${CMAKE_C_COMPILER}\"")
set_source_files_properties(GpuGlue.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/runtime)
