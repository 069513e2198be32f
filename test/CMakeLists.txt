find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(WEFT_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR})

llvm_canonicalize_cmake_booleans(WEFT_INSTALL WEFT_SANITIZE)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

add_custom_target(check-weft
  COMMAND ${WEFT_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR}
  COMMENT "Running Weft's tests"
  USES_TERMINAL)
add_dependencies(check-weft weft-all WeftTestPlugin)

# It links none of Weft's libraries, and finds their symbols in weft-opt.
add_library(WeftTestPlugin MODULE Tools/Inputs/ListStages.cpp)
set_target_properties(WeftTestPlugin PROPERTIES DEFINE_SYMBOL "")
weft_configure_target(WeftTestPlugin PRIVATE)

# weft_add_test_program(NAME LIBRARY...) builds Inputs/NAME.cpp.
function(weft_add_test_program name)
  add_executable(${name} Inputs/${name}.cpp)
  # As for the tools, so that the precompiled header matches.
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${name} PRIVATE -fPIC)
  weft_configure_target(${name} PRIVATE ${ARGN})
  add_dependencies(check-weft ${name})
endfunction()

add_subdirectory(Algebra)
add_subdirectory(CAPI)
add_subdirectory(Tools/weft-run)
add_subdirectory(Simulator)
