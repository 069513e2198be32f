# A project that pulls Weft in with FetchContent, and builds its examples.

cmake_minimum_required(VERSION 3.24)
project(Parent LANGUAGES C CXX)

# A name that Weft's own build uses.
add_custom_target(check-weft)

include(FetchContent)
FetchContent_Declare(Weft
  GIT_REPOSITORY "${WEFT_URL}"
  GIT_TAG "${WEFT_COMMIT}"
  OVERRIDE_FIND_PACKAGE)
FetchContent_MakeAvailable(Weft)

foreach(setting CMAKE_CXX_STANDARD CMAKE_MODULE_PATH CMAKE_INSTALL_RPATH
    CMAKE_RUNTIME_OUTPUT_DIRECTORY CPACK_GENERATOR)
  if(${setting})
    message(FATAL_ERROR "Weft has set ${setting} in its parent")
  endif()
endforeach()

add_subdirectory("${weft_SOURCE_DIR}/examples/compiler" compiler)
add_subdirectory("${weft_SOURCE_DIR}/examples/app" app)
