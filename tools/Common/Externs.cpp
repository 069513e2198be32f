//===- Externs.cpp - Libraries with the functions of extern stages --------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Common/Externs.h"

#include <dlfcn.h>

using namespace mlir;
using namespace mlir::weft;

void weft::addLinkFlag(Flags &flags, SessionOptions &options) {
  flags.add("--link", "FILE.so", "Find the functions of extern stages here",
            [&options](StringRef path) -> llvm::Error {
              // Without a slash, the loader would look everywhere but here.
              std::string file =
                  path.contains('/') ? path.str() : ("./" + path).str();
              void *library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
              if (!library)
                return llvm::createStringError(Twine(dlerror()));
              options.findExtern =
                  [library, earlier = options.findExtern](StringRef name) {
                    weft_extern *found = earlier ? earlier(name) : nullptr;
                    return found ? found
                                 : reinterpret_cast<weft_extern *>(
                                       dlsym(library, name.str().c_str()));
                  };
              return llvm::Error::success();
            });
}
