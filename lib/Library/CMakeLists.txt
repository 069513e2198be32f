weft_add_component(WeftLibrary
  Artifact.cpp
  CFunctions.cpp
  GlueBuilder.cpp
  Header.cpp
  Interface.cpp
  Linking.cpp
  Runtime.cpp
  Variants.cpp
  LINK WeftCodeGen WeftGraphDialect WeftNestDialect)

set_source_files_properties(Linking.cpp PROPERTIES COMPILE_DEFINITIONS
  "WEFT_C_COMPILER=\"${CMAKE_C_COMPILER}\"")
set_source_files_properties(Header.cpp Runtime.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/runtime)
