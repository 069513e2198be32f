# Compiled code calls LLVM's OpenMP runtime, whichever compiler builds Weft.
find_library(WEFT_OPENMP_LIBRARY omp HINTS ${LLVM_LIBRARY_DIRS} REQUIRED)

weft_add_component(WeftCodeGen
  Artifact.cpp
  Backend.cpp
  Executable.cpp
  LINK WeftSupport ${WEFT_OPENMP_LIBRARY}
)
set_source_files_properties(Artifact.cpp PROPERTIES COMPILE_DEFINITIONS
  "WEFT_C_COMPILER=\"${CMAKE_C_COMPILER}\";WEFT_OPENMP_LIBRARY=\"${WEFT_OPENMP_LIBRARY}\"")
