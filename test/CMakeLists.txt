find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(WEFT_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR})

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

add_custom_target(check-weft
  COMMAND ${WEFT_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR}
  COMMENT "Running Weft's tests"
  USES_TERMINAL)
add_dependencies(check-weft weft-all)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/CAPI/CMakeLists.txt)
  add_subdirectory(CAPI)
endif()
