# Checks the ways to ask for an installed Weft, and uses its .td files.

cmake_minimum_required(VERSION 3.21)
project(Find LANGUAGES C)

find_package(Weft REQUIRED COMPONENTS Tools)
if(NOT TARGET Weft::weft-compile OR TARGET Weft::Transforms OR TARGET MLIR)
  message(FATAL_ERROR "The tools must come without MLIR's package")
endif()

add_executable(version version.c)
target_link_libraries(version PRIVATE Weft::C)

find_package(Weft QUIET COMPONENTS Tools Typo)
if(Weft_FOUND)
  message(FATAL_ERROR "An unknown component was found")
endif()

find_package(Weft 0.0 QUIET COMPONENTS Tools)
if(Weft_FOUND)
  message(FATAL_ERROR "Another minor version was accepted")
endif()

enable_language(CXX)
# The second time, the targets exist already.
find_package(Weft REQUIRED)
find_package(Weft REQUIRED COMPONENTS Libraries)

list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
add_custom_target(ops ALL
  COMMAND mlir-tblgen -gen-op-decls ${includes} -I${WEFT_INCLUDE_DIR}
    ${WEFT_INCLUDE_DIR}/Dialect/Graph/GraphOps.td -o ops.inc
  VERBATIM)
