# How Weft's libraries, tools and generated files are declared.

# Defines `WeftBase`, which carries what any user of the libraries needs;
# `WeftCommon`, which carries our own flags and the precompiled header; and the
# umbrella targets.
function(weft_add_common_targets)
  add_custom_target(weft-headers)
  add_custom_target(weft-all)

  list(JOIN MLIR_INCLUDE_DIRS "$<SEMICOLON>" includes)
  set(reference ${CMAKE_COMMAND} -DTBLGEN=$<TARGET_FILE:mlir-tblgen>
    -DMLIR_INCLUDE_DIRS=${includes})
  set(script -P ${PROJECT_SOURCE_DIR}/cmake/Reference.cmake)
  add_custom_target(weft-reference COMMAND ${reference} ${script} VERBATIM)
  add_custom_target(check-weft-reference
    COMMAND ${reference} -DCHECK=ON ${script} VERBATIM)

  add_library(WeftBase INTERFACE)
  # The shared libraries link in a fraction of a second; the archives do not.
  target_link_libraries(WeftBase INTERFACE MLIR LLVM)
  target_compile_features(WeftBase INTERFACE cxx_std_17)
  # WeftConfig.cmake adds the folders of whichever MLIR it finds.
  target_include_directories(WeftBase SYSTEM INTERFACE
    "$<BUILD_INTERFACE:${LLVM_INCLUDE_DIRS};${MLIR_INCLUDE_DIRS}>")
  target_include_directories(WeftBase INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/weft>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  weft_export(WeftBase Transforms)

  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Common.cpp CONTENT "")
  add_library(WeftCommon STATIC ${PROJECT_BINARY_DIR}/Common.cpp)
  target_compile_options(WeftCommon PUBLIC
    -fno-exceptions -Wall -Wextra -Wno-unused-parameter
    $<$<BOOL:${WEFT_WERROR}>:-Werror>)
  if(WEFT_SANITIZE)
    target_compile_options(WeftCommon PUBLIC
      -fsanitize=address,undefined -fno-sanitize=vptr,function
      -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(WeftBase INTERFACE -fsanitize=address,undefined)
  endif()
  target_precompile_headers(WeftCommon PRIVATE
    ${PROJECT_SOURCE_DIR}/cmake/Precompiled.h)
endfunction()

# weft_find_package(PACKAGE [VERSION] [FIND_PACKAGE_ARGUMENT]...)
#
# Finds a package that a static component links. WeftConfig.cmake will find it
# too, with the same arguments.
macro(weft_find_package)
  find_package(${ARGV} REQUIRED)
  string(REPLACE ";" " " weft_dependency "${ARGV}")
  set_property(GLOBAL APPEND PROPERTY WEFT_FIND_DEPENDENCIES
    "${weft_dependency}")
endmacro()

# Installs the target `WeftFoo` or `weft-foo` in a part of the package, `Tools`,
# `Transforms` or `Libraries`. Other projects know it as `Weft::Foo` or
# `Weft::weft-foo`.
function(weft_export name part)
  string(REGEX REPLACE "^Weft" "" exported ${name})
  set_target_properties(${name} PROPERTIES EXPORT_NAME ${exported})
  get_target_property(type ${name} TYPE)
  if(type STREQUAL "EXECUTABLE")
    add_executable(Weft::${exported} ALIAS ${name})
  else()
    add_library(Weft::${exported} ALIAS ${name})
  endif()
  if(type STREQUAL "STATIC_LIBRARY")
    set_property(GLOBAL APPEND PROPERTY WEFT_STATIC_LIBRARIES ${name})
  endif()
  add_dependencies(weft-all ${name})
  if(WEFT_INSTALL)
    install(TARGETS ${name} EXPORT Weft${part}
      LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
  endif()
endfunction()

# Builds a target with our flags, which do not pass on to its users.
function(weft_configure_target name visibility)
  target_link_libraries(${name}
    ${visibility} ${ARGN} WeftBase
    PRIVATE $<BUILD_INTERFACE:WeftCommon>)
  target_precompile_headers(${name} REUSE_FROM WeftCommon)
  add_dependencies(${name} weft-headers)
endfunction()

# weft_add_component(NAME [SHARED | MODULE] SOURCE... [LINK LIBRARY...])
#
# A static library, unless it is a SHARED one with a C interface or a MODULE for
# `dlopen`. Those two absorb what they link, so their users need no MLIR headers.
function(weft_add_component name)
  cmake_parse_arguments(ARG "SHARED;MODULE" "" "LINK" ${ARGN})
  if(NOT ARG_SHARED AND NOT ARG_MODULE)
    add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
    weft_configure_target(${name} PUBLIC ${ARG_LINK})
    weft_export(${name} ${WEFT_PART})
    return()
  endif()

  if(ARG_SHARED)
    add_library(${name} SHARED ${ARG_UNPARSED_ARGUMENTS})
    set_target_properties(${name} PROPERTIES
      VERSION ${PROJECT_VERSION}
      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
    target_include_directories(${name} INTERFACE
      $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
      $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    # A sanitizer's runtime must be in the executable.
    get_target_property(options WeftBase INTERFACE_LINK_OPTIONS)
    if(options)
      target_link_options(${name} INTERFACE ${options})
    endif()
  else()
    add_library(${name} MODULE ${ARG_UNPARSED_ARGUMENTS})
  endif()
  # A precompiled header is only usable under the flags that built it.
  set_target_properties(${name} PROPERTIES DEFINE_SYMBOL "")
  weft_configure_target(${name} PRIVATE ${ARG_LINK})
  weft_export(${name} Tools)
endfunction()

# weft_add_tool(NAME SOURCE... [LINK LIBRARY...])
function(weft_add_tool name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  # Again for the precompiled header, which -fPIE would not match.
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${name} PRIVATE -fPIC)
  weft_configure_target(${name} PRIVATE ${ARG_LINK})
  weft_export(${name} Tools)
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
