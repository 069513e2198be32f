add_executable(weft-test-launch Inputs/weft-test-launch.cpp)
# As for the tools, so that the precompiled header matches.
set_target_properties(weft-test-launch PROPERTIES POSITION_INDEPENDENT_CODE OFF)
target_compile_options(weft-test-launch PRIVATE -fPIC)
target_include_directories(weft-test-launch PRIVATE
  ${PROJECT_SOURCE_DIR}/runtime)
weft_configure_target(weft-test-launch PRIVATE WeftSimulator)
add_dependencies(check-weft weft-test-launch)
