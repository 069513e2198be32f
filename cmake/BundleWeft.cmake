# Links the C API and the tools into one library for the wheel, with LLVM, MLIR
# and the codecs inside and hidden. Other copies of them may be in the process.

set(native ${PROJECT_SOURCE_DIR}/python/native)
add_library(WeftBundle SHARED $<TARGET_OBJECTS:WeftC>
  ${native}/Link.cpp ${native}/Stderr.c)
target_compile_options(WeftBundle PRIVATE -fno-exceptions)
set_target_properties(WeftBundle PROPERTIES
  OUTPUT_NAME weft INSTALL_RPATH $ORIGIN LINK_DEPENDS ${native}/Bundle.map)
add_custom_target(weft-wheel)
install(TARGETS WeftBundle DESTINATION weft COMPONENT Wheel)

# Installs a program that only calls a function of the library.
function(weft_add_launcher name main)
  add_executable(${main} ${native}/Launcher.c)
  target_compile_definitions(${main} PRIVATE TOOL_MAIN=${main})
  target_link_libraries(${main} PRIVATE WeftBundle)
  set_target_properties(${main} PROPERTIES OUTPUT_NAME ${name}
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/launchers
    INSTALL_RPATH $ORIGIN/..)
  add_dependencies(weft-wheel ${main})
  install(TARGETS ${main} DESTINATION weft/bin COMPONENT Wheel)
endfunction()

foreach(tool compile lsp-server opt run translate tune)
  string(MAKE_C_IDENTIFIER weftMain_${tool} main)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${main}.o)
  set(objects $<TARGET_OBJECTS:weft-${tool}>)
  set(pattern "/weft-${tool}\\.cpp\\.o$")
  add_custom_command(OUTPUT ${object}
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-objcopy --redefine-sym main=${main}
      $<FILTER:${objects},INCLUDE,${pattern}> ${object}
    DEPENDS weft-${tool} VERBATIM)
  target_sources(WeftBundle PRIVATE ${object} $<FILTER:${objects},EXCLUDE,${pattern}>)
  weft_add_launcher(weft-${tool} ${main})
endforeach()

weft_add_launcher(weft-link weftLinkMain)
add_library(WeftAtFork STATIC ${native}/AtFork.c)
add_dependencies(weft-wheel WeftAtFork)
install(TARGETS WeftAtFork DESTINATION weft/bin COMPONENT Wheel)

# lld and upstream's passes would bring in every back end of LLVM, and Polly.
set(unused ${LLVM_TARGETS_TO_BUILD})
list(REMOVE_ITEM unused AArch64 NVPTX X86)
set(stubs "void _Z18getPollyPluginInfov(void) {}\n")
foreach(target IN LISTS unused)
  foreach(part TargetInfo Target TargetMC AsmPrinter AsmParser)
    string(APPEND stubs "void LLVMInitialize${target}${part}(void) {}\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT UnusedTargets.c CONTENT "${stubs}")
target_sources(WeftBundle PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/UnusedTargets.c)

# By their paths, since the CMake targets would bring the shared libraries too.
get_property(components GLOBAL PROPERTY WEFT_STATIC_LIBRARIES)
add_dependencies(WeftBundle WeftC ${components})
list(TRANSFORM components REPLACE ".+" "$<TARGET_FILE:\\0>")
file(GLOB archives ${LLVM_LIBRARY_DIR}/libMLIR*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a)
foreach(name lldELF lldCommon jpeg png16 z zstd)
  find_library(WEFT_ARCHIVE_${name} lib${name}.a HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
  list(APPEND archives ${WEFT_ARCHIVE_${name}})
endforeach()
target_link_libraries(WeftBundle PRIVATE
  -Wl,--start-group ${components} ${archives} -Wl,--end-group
  protobuf::libprotobuf ${CMAKE_DL_LIBS} -pthread)
target_link_options(WeftBundle PRIVATE -fuse-ld=lld -s
  LINKER:--version-script=${native}/Bundle.map,--gc-sections,--wrap=stderr
  LINKER:--build-id=sha1,-z,nodelete,-z,defs)

install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND
    [[${Python3_EXECUTABLE}]] [[${native}/hide_protobuf.py]]
    [[$<TARGET_FILE:protobuf::libprotobuf>]] \"\${CMAKE_INSTALL_PREFIX}/weft/libweft.so\")"
  COMPONENT Wheel)

# The licences of what is inside.
foreach(package libjpeg62-turbo-dev libpng-dev libprotobuf-dev libzstd-dev zlib1g-dev)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION weft/licenses
    RENAME ${package}.txt COMPONENT Wheel OPTIONAL)
endforeach()
