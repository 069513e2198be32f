include_guard(GLOBAL)

# weft_add_library(NAME FILE... [GRAPH GRAPH] [SCHEDULE SCHEDULE] [CPU CPU...]
#                  [TARGET TARGET] [CHIP CHIP] [STRICT] [SHARED])
#
# Compiles MLIR files ahead of time. What links the target NAME can include
# "NAME.h". See docs/embedding.md.
function(weft_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "STRICT;SHARED"
    "GRAPH;SCHEDULE;TARGET;CHIP" "CPU")
  if(ARG_KEYWORDS_MISSING_VALUES)
    list(GET ARG_KEYWORDS_MISSING_VALUES 0 keyword)
    message(FATAL_ERROR "weft_add_library(${name}): ${keyword} needs a value")
  elseif(NOT DEFINED ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "weft_add_library(${name}): no file to compile")
  endif()

  set(files "")
  foreach(file IN LISTS ARG_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    list(APPEND files "${file}")
  endforeach()

  set(flags "")
  foreach(keyword GRAPH SCHEDULE TARGET CHIP)
    if(DEFINED ARG_${keyword})
      string(TOLOWER ${keyword} flag)
      list(APPEND flags "--${flag}=${ARG_${keyword}}")
    endif()
  endforeach()
  if(DEFINED ARG_CPU)
    list(JOIN ARG_CPU "," processors)
    list(APPEND flags "--cpu=${processors}")
  endif()
  if(ARG_STRICT)
    list(APPEND flags --strict)
  endif()
  if(CMAKE_CROSSCOMPILING)
    list(APPEND flags "--triple=${CMAKE_SYSTEM_PROCESSOR}-linux-gnu")
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.weft")
  set(header "${folder}/${name}.h")
  if(ARG_SHARED)
    set(library "${folder}/lib${name}.so")
    add_library(${name} SHARED IMPORTED GLOBAL)
    # Otherwise a program would record the path in the build folder.
    set_target_properties(${name} PROPERTIES IMPORTED_NO_SONAME TRUE)
  else()
    set(library "${folder}/lib${name}.a")
    add_library(${name} STATIC IMPORTED GLOBAL)
    target_link_libraries(${name} INTERFACE m pthread)
    if(ARG_TARGET STREQUAL "cuda")
      target_link_libraries(${name} INTERFACE ${CMAKE_DL_LIBS})
    endif()
  endif()
  file(MAKE_DIRECTORY "${folder}")
  set_target_properties(${name} PROPERTIES
    IMPORTED_LOCATION "${library}"
    INTERFACE_INCLUDE_DIRECTORIES "${folder}")

  add_custom_command(OUTPUT "${library}" "${header}"
    COMMAND Weft::weft-compile ${files} ${flags}
      -o "${library}" --header "${header}"
    DEPENDS Weft::weft-compile ${files}
    COMMENT "Compiling the Weft library ${name}"
    VERBATIM)
  add_custom_target(${name}-compile ALL DEPENDS "${library}" "${header}")
  add_dependencies(${name} ${name}-compile)
endfunction()
