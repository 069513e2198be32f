foreach(name weft-test-launch weft-test-sabotage)
  add_executable(${name} Inputs/${name}.cpp)
  # As for the tools, so that the precompiled header matches.
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${name} PRIVATE -fPIC)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
  weft_configure_target(${name} PRIVATE WeftSession WeftSimulator)
  add_dependencies(check-weft ${name})
endforeach()
