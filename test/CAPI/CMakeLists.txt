# Each test in C is a program, which lit runs as `weft-capi-NAME`.
function(weft_add_c_test name source)
  set(target weft-capi-${name})
  add_executable(${target} ${source})
  set_target_properties(${target} PROPERTIES C_STANDARD 99)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Werror)
  target_link_libraries(${target} PRIVATE ${ARGN})
  target_link_options(${target} PRIVATE
    $<TARGET_PROPERTY:WeftBase,INTERFACE_LINK_OPTIONS>)
  add_dependencies(check-weft ${target})
endfunction()

foreach(name checkpoints devices errors gpu graphs hosts interrupts outputs
    sessions tensorflow tensors windows)
  weft_add_c_test(${name} ${name}.c WeftC)
endforeach()

find_package(Threads REQUIRED)
weft_add_c_test(threads threads.c WeftC Threads::Threads)

weft_add_c_test(dlopen dlopen.c ${CMAKE_DL_LIBS})
target_include_directories(weft-capi-dlopen SYSTEM PRIVATE
  ${WEFT_DLPACK_INCLUDE_DIR})
target_compile_definitions(weft-capi-dlopen PRIVATE
  LIBRARY="$<TARGET_FILE:WeftC>")
add_dependencies(weft-capi-dlopen WeftC)

# The target MLIRCAPIIR would bring a second, static copy of MLIR.
weft_add_c_test(dialects dialects.c $<TARGET_FILE:MLIRCAPIIR> WeftCAPI)

# The manual's example is its first block of C.
set(page ${PROJECT_SOURCE_DIR}/docs/c-api.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
file(READ ${page} text)
string(REGEX MATCH "```c\n([^`]*)```" example "${text}")
file(CONFIGURE OUTPUT example.c CONTENT "${CMAKE_MATCH_1}" @ONLY)
weft_add_c_test(example ${CMAKE_CURRENT_BINARY_DIR}/example.c WeftC)
