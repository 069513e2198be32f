//===- Launcher.c - A tool of the wheel -----------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The tools lie in the library, so that the wheel has one copy of LLVM.
//
//===----------------------------------------------------------------------===//

int TOOL_MAIN(int argc, char **argv);

int main(int argc, char **argv) { return TOOL_MAIN(argc, argv); }
