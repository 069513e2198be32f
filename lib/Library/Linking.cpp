//===- Linking.cpp - Libraries from an object file ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Linking.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"
#include "llvm/Support/StringSaver.h"

using namespace mlir;
using llvm::createStringError;
using llvm::Expected;
namespace sys = llvm::sys;

using weft::Contents;

Expected<Contents> weft::buildStaticLibrary(const ObjectFile &object) {
  llvm::SmallVectorMemoryBuffer member(object.getBytes(), "weft.o",
                                       /*RequiresNullTerminator=*/false);
  auto archive = llvm::writeArchiveToBuffer(
      llvm::NewArchiveMember(member), llvm::SymtabWritingMode::NormalSymtab,
      llvm::object::Archive::K_GNU, /*Deterministic=*/true, /*Thin=*/false);
  if (!archive)
    return archive.takeError();
  return [file = std::move(*archive)](raw_ostream &os) {
    os << file->getBuffer();
  };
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
  // Only the wheel has a linker of its own.
  SmallString<256> own(sys::fs::getMainExecutable("", nullptr));
  sys::path::remove_filename(own);
  sys::path::append(own, "weft-link");
  for (StringRef name : {"cc", "gcc", "clang", own.c_str(), WEFT_C_COMPILER})
    if (StringRef path = find(name); !path.empty())
      return SmallVector<StringRef>{path};
  return createStringError("linking a shared library needs a C compiler, and "
                           "none is on PATH; set CC, or write a .a file");
}

static Expected<std::string> link(const weft::ObjectFile &object,
                                  bool omitsConstants, bool hasExterns) {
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
    object.write(stream, omitsConstants);
    stream.close();
    code = stream.error();
    stream.clear_error();
  }
  if (code)
    return llvm::createFileError(input, code);

  // `-z defs` finds a missing symbol now, rather than when the library loads.
  if (!hasExterns)
    command.push_back("-Wl,-z,defs");
  command.append({"-shared", "-Wl,--as-needed", input, "-o", output, "-lm",
                  "-ldl", "-lpthread"});
  bool isLinked =
      sys::ExecuteAndWait(command.front(), command,
                          /*Env=*/std::nullopt, {StringRef(), log, log}) == 0;
  auto file = llvm::MemoryBuffer::getFile(isLinked ? output : log,
                                          /*IsText=*/false,
                                          /*RequiresNullTerminator=*/false);
  if (!isLinked)
    return createStringError("linking with '" + command.front() + "' failed: " +
                             (file ? (*file)->getBuffer().trim() : ""));
  if (!file)
    return llvm::createFileError(output, file.getError());
  return (*file)->getBuffer().str();
}

/// Makes the room for constants in `library` map what follows the file, and
/// pads the file to there. Fails if the linker has put more into that segment.
static LogicalResult mapConstantsAtEnd(std::string &library) {
  using File = llvm::object::ELF64LEFile;
  File file = llvm::cantFail(File::create(library));
  auto sections = llvm::cantFail(file.sections());
  const auto *room =
      llvm::find_if(sections, [&](const File::Elf_Shdr &section) {
        return llvm::cantFail(file.getSectionName(section)) ==
               weft::ObjectFile::reservedSection;
      });
  if (room == sections.end())
    return success();
  for (const File::Elf_Phdr &found : llvm::cantFail(file.program_headers())) {
    if (found.p_type != llvm::ELF::PT_LOAD || found.p_vaddr != room->sh_addr ||
        found.p_memsz != room->sh_size)
      continue;
    // Both lie in `library`.
    auto &segment = const_cast<File::Elf_Phdr &>(found);
    auto &section = const_cast<File::Elf_Shdr &>(*room);
    uint64_t offset = llvm::alignTo(library.size(), section.sh_addralign);
    section.sh_type = llvm::ELF::SHT_PROGBITS;
    section.sh_offset = offset;
    segment.p_offset = offset;
    segment.p_filesz = segment.p_memsz;
    library.resize(offset);
    return success();
  }
  return failure();
}

Expected<Contents> weft::linkSharedLibrary(ObjectFile object, bool hasExterns) {
  // GNU ld would copy and hash the weights for longer than compiling takes.
  Expected<std::string> library =
      link(object, /*omitsConstants=*/true, hasExterns);
  bool appends = library && succeeded(mapConstantsAtEnd(*library));
  if (library && !appends)
    library = link(object, /*omitsConstants=*/false, hasExterns);
  if (!library)
    return library.takeError();
  return [library = std::move(*library), object = std::move(object),
          appends](raw_ostream &os) {
    os << library;
    if (appends)
      object.writeConstants(os);
  };
}
