# Installs all but the targets, which `weft_export` has installed.

include(CMakePackageConfigHelpers)

# The C++ headers have short paths, so they get a root of their own.
foreach(root ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  install(DIRECTORY ${root}/include/
    DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/weft
    FILES_MATCHING REGEX "\\.(h|td|inc)$"
    PATTERN CMakeFiles EXCLUDE
    PATTERN weft-c EXCLUDE)
endforeach()
install(DIRECTORY include/weft-c TYPE INCLUDE)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/weft)
set(staging ${PROJECT_BINARY_DIR}/package-files)
get_property(WEFT_FIND_DEPENDENCIES GLOBAL PROPERTY WEFT_FIND_DEPENDENCIES)
file(RELATIVE_PATH WEFT_CONFIG_TO_INCLUDE
  ${CMAKE_INSTALL_FULL_LIBDIR}/cmake/weft ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/WeftConfig.cmake.in ${staging}/WeftConfig.cmake @ONLY)
write_basic_package_version_file(${staging}/WeftConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(FILES
  ${staging}/WeftConfig.cmake
  ${staging}/WeftConfigVersion.cmake
  cmake/WeftAddLibrary.cmake
  DESTINATION ${package_dir})
install(EXPORT WeftTools NAMESPACE Weft:: DESTINATION ${package_dir})
install(EXPORT WeftTransforms NAMESPACE Weft:: DESTINATION ${package_dir})
if(WEFT_SESSIONS)
  install(EXPORT WeftLibraries NAMESPACE Weft:: DESTINATION ${package_dir})
endif()

file(RELATIVE_PATH WEFT_BIN_TO_DATA
  ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/weft)
configure_file(utils/weft-demo.in ${staging}/weft-demo @ONLY)
if(WEFT_SESSIONS)
  install(PROGRAMS ${staging}/weft-demo TYPE BIN)
endif()
install(FILES utils/demo.sh DESTINATION ${CMAKE_INSTALL_DATADIR}/weft)
install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DATADIR}/weft
  PATTERN build EXCLUDE)

set(docs_dir ${CMAKE_INSTALL_DATAROOTDIR}/doc/weft)
install(FILES LICENSE README.md DESTINATION ${docs_dir})
install(DIRECTORY docs DESTINATION ${docs_dir})
