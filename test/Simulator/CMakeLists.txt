foreach(name weft-test-launch weft-test-sabotage)
  weft_add_test_program(${name} WeftSession WeftSimulator)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/runtime/Gpu)
endforeach()
