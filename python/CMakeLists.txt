# The Python package. A wheel holds its own LLVM. Any other build makes
# build/python a folder for PYTHONPATH, which uses the libraries beside it.

if(SKBUILD)
  set(required REQUIRED)
endif()
find_package(Python3 3.11 ${required} COMPONENTS Interpreter Development.Module)
if(NOT TARGET Python3::Module)
  message(STATUS "Weft: no Python package, which needs the headers of Python 3.11")
  return()
endif()

set(package ${CMAKE_CURRENT_BINARY_DIR}/weft)
add_library(WeftPython MODULE
  native/Arrays.cpp native/Calls.cpp native/Module.cpp native/Request.cpp)
set_target_properties(WeftPython PROPERTIES
  PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so
  LIBRARY_OUTPUT_DIRECTORY ${package}
  CXX_VISIBILITY_PRESET hidden
  INSTALL_RPATH $ORIGIN)
target_compile_definitions(WeftPython PRIVATE Py_LIMITED_API=0x030B0000)
target_compile_options(WeftPython PRIVATE -O2 -fno-exceptions -Wall -Wextra
  $<$<BOOL:${WEFT_WERROR}>:-Werror>)
target_include_directories(WeftPython SYSTEM PRIVATE ${WEFT_DLPACK_INCLUDE_DIR})
target_link_libraries(WeftPython PRIVATE Python3::Module)

if(SKBUILD)
  include(BundleWeft)
  target_link_libraries(WeftPython PRIVATE WeftBundle)
  add_dependencies(weft-wheel WeftPython)
  install(TARGETS WeftPython DESTINATION weft COMPONENT Wheel)
  return()
endif()

target_link_libraries(WeftPython PRIVATE WeftC)
add_dependencies(weft-all WeftPython)
file(GLOB sources CONFIGURE_DEPENDS weft/*.py weft/*.pyi weft/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(source IN LISTS sources CMAKE_RUNTIME_OUTPUT_DIRECTORY)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()
# `torch.compile` finds its backends by such files.
set(info ${CMAKE_CURRENT_BINARY_DIR}/weft-${PROJECT_VERSION}.dist-info)
file(CONFIGURE OUTPUT ${info}/METADATA CONTENT
  "Metadata-Version: 2.1\nName: weft\nVersion: ${PROJECT_VERSION}\n")
file(CONFIGURE OUTPUT ${info}/entry_points.txt CONTENT
  "[torch_dynamo_backends]\nweft = weft._torch:backend\n")
