//===- version.c - Links the installed C API ------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft-c/Weft.h"

#include <stdio.h>

int main(void) { return puts(weftGetVersion()) < 0; }
