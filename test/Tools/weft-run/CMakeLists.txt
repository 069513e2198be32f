set(sources ${PROJECT_SOURCE_DIR}/tools/run)
add_executable(weft-test-times Inputs/SummarizeTimes.cpp ${sources}/Timings.cpp)
target_include_directories(weft-test-times PRIVATE ${sources})
target_compile_features(weft-test-times PRIVATE cxx_std_17)
# clang-tidy checks a file once for each command that compiles it.
set_target_properties(weft-test-times PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_dependencies(check-weft weft-test-times)
