# Sets up `cpack`, for a tarball and, where Debian's tools exist, a .deb.

set(CPACK_PACKAGE_NAME weft)
set(CPACK_PACKAGE_CONTACT "The Weft developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY
  "Compiler for image and array pipelines, built on MLIR")
set(CPACK_PACKAGE_DESCRIPTION "A graph says what to compute, and a schedule says how.
This package has the tools, the libraries, their headers and a plugin for mlir-opt.")
set(CPACK_PACKAGE_FILE_NAME
  weft-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_GENERATOR "")

# It works out `Depends` from the libraries that the files link.
find_program(WEFT_DPKG_SHLIBDEPS dpkg-shlibdeps)
if(WEFT_DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(llvm ${LLVM_VERSION_MAJOR})
# dpkg-shlibdeps does not always list this one.
set(CPACK_DEBIAN_PACKAGE_DEPENDS libllvm${llvm})
# `weft-compile` links shared libraries with a C compiler. The rest is
# for those who link Weft's own libraries.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc | c-compiler, libmlir-${llvm}-dev, \
mlir-${llvm}-tools, llvm-${llvm}-dev, libdlpack-dev, \
libjpeg-dev, libpng-dev, libprotobuf-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, graphviz")

include(CPack)
