weft_add_component(WeftCAPI Dialects.cpp LINK WeftTransforms)
if(NOT WEFT_SESSIONS)
  return()
endif()

find_path(WEFT_DLPACK_INCLUDE_DIR dlpack/dlpack.h REQUIRED)

weft_add_component(WeftC SHARED
  Devices.cpp
  DLPack.cpp
  Errors.cpp
  Graph.cpp
  Session.cpp
  LINK WeftSession
)
target_include_directories(WeftC SYSTEM PUBLIC
  $<BUILD_INTERFACE:${WEFT_DLPACK_INCLUDE_DIR}>)
set_source_files_properties(Graph.cpp PROPERTIES COMPILE_DEFINITIONS
  WEFT_VERSION="${PROJECT_VERSION}")

# It stays loaded after `dlclose`, since fetched tensors point to its code.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/WeftC.map)
target_link_options(WeftC PRIVATE
  LINKER:--version-script=${exports} LINKER:-z,nodelete)
set_target_properties(WeftC PROPERTIES LINK_DEPENDS ${exports})
