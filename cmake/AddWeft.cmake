# How Weft's libraries, tools and generated files are declared.

# Defines `WeftCommon`, which carries the flags and the precompiled header, and
# the umbrella targets for generated headers and generated documentation.
function(weft_add_common_targets)
  add_custom_target(weft-headers)

  list(JOIN MLIR_INCLUDE_DIRS "$<SEMICOLON>" includes)
  set(reference ${CMAKE_COMMAND} -DTBLGEN=$<TARGET_FILE:mlir-tblgen>
    -DMLIR_INCLUDE_DIRS=${includes})
  set(script -P ${PROJECT_SOURCE_DIR}/cmake/Reference.cmake)
  add_custom_target(weft-reference COMMAND ${reference} ${script} VERBATIM)
  add_custom_target(check-weft-reference
    COMMAND ${reference} -DCHECK=ON ${script} VERBATIM)

  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Common.cpp CONTENT "")
  add_library(WeftCommon STATIC ${PROJECT_BINARY_DIR}/Common.cpp)
  # The shared libraries link in a fraction of a second; the archives do not.
  target_link_libraries(WeftCommon PUBLIC MLIR LLVM)
  target_compile_options(WeftCommon PUBLIC
    -fno-exceptions -Wall -Wextra -Wno-unused-parameter
    $<$<BOOL:${WEFT_WERROR}>:-Werror>)
  if(WEFT_SANITIZE)
    target_compile_options(WeftCommon PUBLIC
      -fsanitize=address,undefined -fno-sanitize=vptr,function
      -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(WeftCommon PUBLIC -fsanitize=address,undefined)
  endif()
  target_precompile_headers(WeftCommon PRIVATE
    ${PROJECT_SOURCE_DIR}/cmake/Precompiled.h)
endfunction()

function(weft_configure_target name)
  target_link_libraries(${name} PUBLIC ${ARGN} WeftCommon)
  target_precompile_headers(${name} REUSE_FROM WeftCommon)
  add_dependencies(${name} weft-headers)
endfunction()

# weft_add_component(NAME SOURCE... [LINK LIBRARY...])
function(weft_add_component name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  weft_configure_target(${name} ${ARG_LINK})
endfunction()

# weft_add_tool(NAME SOURCE... [LINK LIBRARY...])
function(weft_add_tool name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  # A precompiled header is only usable under the flags that built it.
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${name} PRIVATE -fPIC)
  weft_configure_target(${name} ${ARG_LINK})
endfunction()

# Makes every component wait for the `mlir_tablegen` calls since the last one.
function(weft_add_generated_headers name)
  add_public_tablegen_target(${name})
  add_dependencies(weft-headers ${name})
endfunction()

# Generates the declarations of the passes in this folder's Passes.td.
function(weft_add_passes phase)
  set(LLVM_TARGET_DEFINITIONS Passes.td)
  mlir_tablegen(Passes.h.inc -gen-pass-decls -name ${phase})
  weft_add_generated_headers(Weft${phase}PassesIncGen)
endfunction()

# Generates the dialect, attributes and enums in this folder's <name>Base.td,
# and the ops in its <name>Ops.td.
function(weft_add_dialect name namespace)
  set(LLVM_TARGET_DEFINITIONS ${name}Base.td)
  mlir_tablegen(${name}Dialect.h.inc -gen-dialect-decls -dialect=${namespace})
  mlir_tablegen(${name}Dialect.cpp.inc -gen-dialect-defs -dialect=${namespace})
  mlir_tablegen(${name}Attrs.h.inc -gen-attrdef-decls)
  mlir_tablegen(${name}Attrs.cpp.inc -gen-attrdef-defs)
  mlir_tablegen(${name}Enums.h.inc -gen-enum-decls)
  mlir_tablegen(${name}Enums.cpp.inc -gen-enum-defs)
  set(LLVM_TARGET_DEFINITIONS ${name}Ops.td)
  mlir_tablegen(${name}Ops.h.inc -gen-op-decls)
  mlir_tablegen(${name}Ops.cpp.inc -gen-op-defs)
  weft_add_generated_headers(Weft${name}DialectIncGen)
endfunction()
