//===- OutputFile.cpp - Writes a file whole or not at all -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Support/OutputFile.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/raw_ostream.h"

#include <fcntl.h>
#include <filesystem>
#include <unistd.h>

using namespace mlir;
using namespace mlir::weft;
using llvm::Error;
using llvm::Expected;
namespace fs = llvm::sys::fs;

using Writer = function_ref<Error(llvm::raw_fd_ostream &)>;

static Error cannotWrite(StringRef path, Error cause) {
  if (!cause)
    return Error::success();
  return llvm::createStringError("cannot write '" + path +
                                 "': " + toString(std::move(cause)));
}

/// A stream that is destroyed with an error pending ends the process.
static Error takeError(llvm::raw_fd_ostream &stream) {
  std::error_code code = stream.error();
  stream.clear_error();
  return llvm::errorCodeToError(code);
}

/// Calls `finish` once all is written, while the descriptor is still open.
static Error writeAndClose(int descriptor, Writer write,
                           function_ref<std::error_code()> finish = {}) {
  llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/true);
  Error error = write(stream);
  stream.flush();
  if (!error && !stream.has_error() && finish)
    error = llvm::errorCodeToError(finish());
  stream.close();
  return llvm::joinErrors(std::move(error), takeError(stream));
}

/// Returns the standard stream that is open on `path`, if any. Writing through
/// it keeps the order of what is printed, and the shell's `>>`.
static llvm::raw_fd_ostream *findStandardStream(StringRef path) {
  auto isOpenOnPath = [&](int descriptor) {
    fs::file_status named, open;
    return !fs::status(path, named) && !fs::status(descriptor, open) &&
           fs::equivalent(named, open);
  };
  if (path == "-" || isOpenOnPath(STDOUT_FILENO))
    return &llvm::outs();
  return isOpenOnPath(STDERR_FILENO) ? &llvm::errs() : nullptr;
}

/// Returns the regular file, existing or not, that `path` leads to, or an empty
/// string if it leads to something that can only be written in place.
static Expected<std::string> findFileToReplace(StringRef path) {
  fs::file_status status;
  std::error_code code = fs::status(path, status);
  if (code && (code != std::errc::no_such_file_or_directory || path.empty()))
    return llvm::errorCodeToError(code);
  if (fs::is_directory(status))
    return llvm::errorCodeToError(make_error_code(std::errc::is_a_directory));
  if (fs::exists(status)) {
    if (std::error_code denied = fs::access(path, fs::AccessMode::Write))
      return llvm::errorCodeToError(denied);
    if (!fs::is_regular_file(status))
      return "";
  }

  // `status` would have failed on a cycle of links.
  std::filesystem::path file = path.str();
  while (std::filesystem::is_symlink(file, code)) {
    // These links stand for a descriptor that someone holds open.
    if (file.parent_path() == "/dev/fd" ||
        StringRef(file.native()).starts_with("/proc/"))
      return "";
    file = file.parent_path() / std::filesystem::read_symlink(file, code);
    if (code)
      return llvm::errorCodeToError(code);
  }
  return file.string();
}

static std::string getFolder(StringRef file) {
  StringRef folder = llvm::sys::path::parent_path(file);
  return folder.empty() ? "." : folder.str();
}

static std::error_code syncToDisk(int descriptor) {
  // Some file systems cannot sync, and say so with EINVAL.
  if (llvm::sys::RetryAfterSignal(-1, fsync, descriptor) != 0 &&
      errno != EINVAL)
    return llvm::errnoAsErrorCode();
  return {};
}

/// Makes a new name in the folder last, unless we may only write to the folder.
static std::error_code syncFolderOf(StringRef file) {
  int descriptor = -1;
  if (fs::openFileForRead(getFolder(file), descriptor))
    return {};
  llvm::scope_exit cleanUp([&] { close(descriptor); });
  return syncToDisk(descriptor);
}

/// Where a file without a name can be linked from.
constexpr const char *descriptorFolder = "/proc/self/fd/";

/// Opens a file that vanishes with the process, or returns -1. Unlike LLVM's
/// temporary files, it needs no signal handlers, which a library must not set.
static int openUnnamedBeside(StringRef file) {
  if (!fs::exists(descriptorFolder))
    return -1;
  return open(getFolder(file).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC,
              fs::all_read | fs::all_write);
}

static std::error_code giveName(int descriptor, const char *name) {
  std::string link = descriptorFolder + std::to_string(descriptor);
  if (linkat(AT_FDCWD, link.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) != 0)
    return llvm::errnoAsErrorCode();
  return {};
}

/// Has `write` fill a new file beside `file`, and passes its name to `finish`.
static Error withSiblingFile(StringRef file, Writer write,
                             Durability durability,
                             function_ref<std::error_code(StringRef)> finish) {
  SmallString<128> sibling = llvm::sys::path::parent_path(file);
  llvm::sys::path::append(
      sibling, ".weft-" + Twine(llvm::sys::Process::getProcessId()) + "-" +
                   llvm::utohexstr(llvm::sys::Process::GetRandomNumber()));
  int descriptor = openUnnamedBeside(file);
  bool hasName = descriptor < 0;
  if (hasName)
    if (auto code = fs::openFileForWrite(sibling, descriptor, fs::CD_CreateNew))
      return llvm::errorCodeToError(code);
  llvm::scope_exit cleanUp([&] { std::ignore = fs::remove(sibling); });

  // Some file systems have no permissions to keep.
  if (llvm::ErrorOr<fs::perms> permissions = fs::getPermissions(file))
    std::ignore = fs::setPermissions(descriptor, *permissions);
  auto complete = [&] {
    std::error_code code;
    if (durability == Durability::Synced)
      code = syncToDisk(descriptor);
    return code || hasName ? code : giveName(descriptor, sibling.c_str());
  };
  if (Error error = writeAndClose(descriptor, write, complete))
    return error;
  return llvm::errorCodeToError(finish(sibling));
}

static Error checkFile(StringRef path) {
  if (findStandardStream(path))
    return Error::success();
  Expected<std::string> file = findFileToReplace(path);
  if (!file || file->empty())
    return file.takeError();
  return withSiblingFile(
      *file, [](raw_ostream &) { return Error::success(); }, Durability::Cached,
      [](StringRef) { return std::error_code(); });
}

static Error writeFile(StringRef path, Writer write, Durability durability) {
  if (llvm::raw_fd_ostream *stream = findStandardStream(path)) {
    Error error = write(*stream);
    stream->flush();
    return llvm::joinErrors(std::move(error), takeError(*stream));
  }
  Expected<std::string> file = findFileToReplace(path);
  if (!file)
    return file.takeError();
  if (!file->empty())
    return withSiblingFile(*file, write, durability, [&](StringRef sibling) {
      std::error_code code = fs::rename(sibling, *file);
      return code || durability == Durability::Cached ? code
                                                      : syncFolderOf(*file);
    });
  int descriptor = -1;
  if (std::error_code code = fs::openFileForWrite(path, descriptor))
    return llvm::errorCodeToError(code);
  return writeAndClose(descriptor, write);
}

Error weft::checkOutputFile(StringRef path) {
  return cannotWrite(path, checkFile(path));
}

Error weft::writeOutputFile(StringRef path, Writer write,
                            Durability durability) {
  return cannotWrite(path, writeFile(path, write, durability));
}

std::string weft::getCanonicalPath(StringRef path) {
  // The last link may lead to a file that is yet to be written.
  constexpr int maxLinks = 40;
  std::error_code code;
  std::filesystem::path file = std::filesystem::absolute(path.str(), code);
  for (int i = 0; i < maxLinks && std::filesystem::is_symlink(file, code); ++i)
    file = file.parent_path() / std::filesystem::read_symlink(file, code);
  std::filesystem::path whole = std::filesystem::weakly_canonical(file, code);
  return code ? file : whole;
}

bool weft::isReplacedWhole(StringRef path) {
  return !findStandardStream(path) &&
         !llvm::expectedToOptional(findFileToReplace(path))
              .value_or("")
              .empty();
}

Error weft::checkIsNoProgram(StringRef path) {
  for (const std::string &name : {path.str(), getCanonicalPath(path)})
    if (fs::is_regular_file(name) &&
        llvm::is_contained({".mlir", ".pb", ".pbtxt", ".meta"},
                           llvm::sys::path::extension(name).lower()))
      return cannotWrite(
          path, llvm::createStringError("that would replace a program; choose "
                                        "another name"));
  return Error::success();
}

Error weft::checkIsNoInput(StringRef path, ArrayRef<std::string> inputs) {
  for (StringRef input : inputs)
    if (path != "-" && fs::is_regular_file(path) &&
        fs::equivalent(input == "-" ? "/dev/stdin" : input, path))
      return cannotWrite(path, llvm::createStringError("it is an input"));
  return Error::success();
}

Error weft::flushStandardOutput() {
  llvm::outs().flush();
  return cannotWrite("standard output", takeError(llvm::outs()));
}
