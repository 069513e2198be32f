//===- Linking.cpp - Libraries from an object file ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Linking.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"
#include "llvm/Support/StringSaver.h"

using namespace mlir;
using llvm::createStringError;
using llvm::Expected;
namespace sys = llvm::sys;

using weft::Contents;

Contents weft::getContents(const ObjectFile &object) {
  SmallVector<char, 0> bytes;
  bytes.reserve(object.getMaxSize());
  llvm::raw_svector_ostream stream(bytes);
  object.write(stream);
  return std::make_unique<llvm::SmallVectorMemoryBuffer>(
      std::move(bytes), "weft.o", /*RequiresNullTerminator=*/false);
}

Expected<Contents> weft::buildStaticLibrary(const ObjectFile &object) {
  Contents member = getContents(object);
  return llvm::writeArchiveToBuffer(
      llvm::NewArchiveMember(*member), llvm::SymtabWritingMode::NormalSymtab,
      llvm::object::Archive::K_GNU, /*Deterministic=*/true, /*Thin=*/false);
}

/// The C compiler knows where the system keeps its libraries.
static Expected<SmallVector<StringRef>> findDriver(llvm::StringSaver &saver) {
  SmallVector<const char *> words;
  llvm::cl::TokenizeGNUCommandLine(sys::Process::GetEnv("CC").value_or(""),
                                   saver, words);
  auto find = [&](StringRef name) -> StringRef {
    if (name.empty())
      return name;
    llvm::ErrorOr<std::string> path = sys::findProgramByName(name);
    return path && sys::fs::can_execute(*path) ? saver.save(*path) : "";
  };
  if (!words.empty()) {
    SmallVector<StringRef> command(words.begin(), words.end());
    command.front() = find(words[0]);
    if (command.front().empty())
      return createStringError(Twine("cannot find '") + words[0] +
                               "', the C compiler that CC names");
    return command;
  }
  for (StringRef name : {"cc", "gcc", "clang", WEFT_C_COMPILER})
    if (StringRef path = find(name); !path.empty())
      return SmallVector<StringRef>{path};
  return createStringError("linking a shared library needs a C compiler, and "
                           "none is on PATH; set CC, or write a .a file");
}

Expected<Contents> weft::linkSharedLibrary(const ObjectFile &object) {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  SmallVector<StringRef> command;
  if (llvm::Error error = findDriver(saver).moveInto(command))
    return error;

  SmallString<128> folder;
  if (std::error_code code = sys::fs::createUniqueDirectory("weft", folder))
    return createStringError("cannot create a temporary folder: " +
                             code.message());
  llvm::scope_exit cleanUp(
      [&] { std::ignore = sys::fs::remove_directories(folder); });
  std::string input = (folder + "/code.o").str();
  std::string output = (folder + "/code.so").str();
  std::string log = (folder + "/log").str();
  std::error_code code;
  llvm::raw_fd_ostream stream(input, code);
  if (!code) {
    object.write(stream);
    stream.close();
    code = stream.error();
    stream.clear_error();
  }
  if (code)
    return llvm::createFileError(input, code);

  // `-z defs` finds a missing symbol now, rather than when the library loads.
  command.append({"-shared", "-Wl,-z,defs,--as-needed", input, "-o", output,
                  "-lm", "-ldl", "-lpthread"});
  bool isLinked =
      sys::ExecuteAndWait(command.front(), command,
                          /*Env=*/std::nullopt, {StringRef(), log, log}) == 0;
  // A large file is mapped, and outlives its name.
  auto file = llvm::MemoryBuffer::getFile(isLinked ? output : log,
                                          /*IsText=*/false,
                                          /*RequiresNullTerminator=*/false);
  if (!isLinked)
    return createStringError("linking with '" + command.front() + "' failed: " +
                             (file ? (*file)->getBuffer().trim() : ""));
  if (!file)
    return llvm::createFileError(output, file.getError());
  return std::move(*file);
}
