cmake_minimum_required(VERSION 3.21)
# pip would suggest the compiler that built Python.
if(SKBUILD)
  find_program(CMAKE_C_COMPILER NAMES clang-22 clang REQUIRED)
  find_program(CMAKE_CXX_COMPILER NAMES clang++-22 clang++ REQUIRED)
endif()
project(Weft VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

option(WEFT_WERROR "Treat compiler warnings as errors" OFF)
option(WEFT_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(WEFT_INSTALL "Install Weft with `cmake --install`" ${PROJECT_IS_TOP_LEVEL})
option(WEFT_TESTS "Define the target check-weft" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
elseif(NOT WEFT_INSTALL)
  # A parent project builds only what it uses.
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

find_package(MLIR 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
list(APPEND CMAKE_MODULE_PATH
  ${PROJECT_SOURCE_DIR}/cmake ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)
include(GNUInstallDirs)
include(AddWeft)
include(WeftAddLibrary)

find_package(JPEG QUIET)
find_package(PNG 1.6.31 QUIET)
find_package(Protobuf QUIET)
set(has_codecs OFF)
if(SKBUILD OR (JPEG_FOUND AND PNG_FOUND AND Protobuf_FOUND))
  set(has_codecs ON)
endif()
option(WEFT_SESSIONS
  "Build all that runs or ships graphs, which needs libjpeg, libpng and protobuf"
  ${has_codecs})
if(WEFT_SESSIONS)
  weft_find_package(JPEG)
  weft_find_package(PNG 1.6.31)
  weft_find_package(Protobuf)
else()
  message(STATUS "Weft: building only the dialects, the passes, the plugin, "
    "weft-opt and weft-lsp-server. The rest needs WEFT_SESSIONS=ON.")
endif()

# Installed files find each other from wherever they are moved.
file(RELATIVE_PATH WEFT_BIN_TO_LIB
  ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(CMAKE_INSTALL_RPATH $ORIGIN/${WEFT_BIN_TO_LIB} ${LLVM_LIBRARY_DIRS})
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME Weft)

# TableGen takes its include path from the directory, not from a target.
include_directories(include ${PROJECT_BINARY_DIR}/include)
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})

# For a parent project, as WeftConfig.cmake sets it.
set(WEFT_INCLUDE_DIR ${PROJECT_SOURCE_DIR}/include CACHE INTERNAL "")

# The part of the package that a static library belongs to.
set(WEFT_PART Transforms)

weft_add_common_targets()
add_subdirectory(include)
add_subdirectory(lib)
add_subdirectory(tools)
if(WEFT_SESSIONS AND PROJECT_IS_TOP_LEVEL AND NOT WEFT_SANITIZE)
  add_subdirectory(python)
endif()
if(WEFT_SESSIONS AND WEFT_TESTS)
  add_subdirectory(test)
endif()
if(WEFT_INSTALL)
  include(InstallWeft)
endif()
if(WEFT_INSTALL AND PROJECT_IS_TOP_LEVEL)
  include(PackageWeft)
endif()
