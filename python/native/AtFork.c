//===- AtFork.c - What weft-link lacks of the C library -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

typedef void (*Handler)(void);

int __register_atfork(Handler before, Handler inParent, Handler inChild,
                      void *library);

// glibc has this only in an archive, which comes with a C compiler. No library
// is named, as those of weft-link are never unloaded.
__attribute__((visibility("hidden"))) int
pthread_atfork(Handler before, Handler inParent, Handler inChild) {
  return __register_atfork(before, inParent, inChild, 0);
}
