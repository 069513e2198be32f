//===- Link.cpp - The linker in the wheel ---------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// weft-link stands in for the C compiler that `weft-compile` would link with.
// It takes the libraries that this machine runs on, in place of those for
// linking.
//
//===----------------------------------------------------------------------===//

#include "lld/Common/Driver.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <vector>

LLD_HAS_DRIVER(elf)

/// Where this machine keeps a part of the C library.
static const char *findLibrary(const char *name) {
  link_map *map = nullptr;
  void *handle = dlopen(name, RTLD_LAZY);
  return handle &&
                 dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void *>(&map)) == 0
             ? map->l_name
             : name;
}

extern "C" int weftLinkMain(int argc, char **argv) {
  llvm::SmallString<256> atFork(
      llvm::sys::fs::getMainExecutable(argv[0], nullptr));
  llvm::sys::path::remove_filename(atFork);
  llvm::sys::path::append(atFork, "libWeftAtFork.a");

  std::vector<const char *> arguments = {
      "ld.lld",   "-z",          "defs",          "-z",
      "nodelete", "--as-needed", "--eh-frame-hdr"};
  for (const char *argument : llvm::ArrayRef(argv + 1, argv + argc))
    if (llvm::StringRef flag = argument;
        !flag.starts_with("-l") && !flag.starts_with("-Wl,"))
      arguments.push_back(argument);
  arguments.push_back(atFork.c_str());
  for (const char *name : {LIBM_SO, LIBC_SO, LD_SO})
    arguments.push_back(findLibrary(name));
  return lld::lldMain(arguments, llvm::outs(), llvm::errs(),
                      {{lld::Gnu, &lld::elf::link}})
      .retCode;
}
