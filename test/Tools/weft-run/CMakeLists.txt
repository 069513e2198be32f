set(sources ${PROJECT_SOURCE_DIR}/tools/run)
add_library(WeftTestTimings OBJECT ${sources}/Timings.cpp)
target_include_directories(WeftTestTimings PUBLIC ${sources})
target_compile_features(WeftTestTimings PUBLIC cxx_std_17)
# clang-tidy checks a file once for each command that compiles it.
set_target_properties(WeftTestTimings PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_executable(weft-test-times Inputs/SummarizeTimes.cpp)
target_link_libraries(weft-test-times PRIVATE WeftTestTimings)
add_dependencies(check-weft weft-test-times)
