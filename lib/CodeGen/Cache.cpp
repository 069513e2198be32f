//===- Cache.cpp - Machine code that is kept on disk ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Cache.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

#include <link.h>
#include <sys/resource.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::weft;
namespace fs = llvm::sys::fs;

std::string weft::getDigest(ArrayRef<StringRef> parts) {
  llvm::BLAKE3 hash;
  for (StringRef part : parts) {
    hash.update(std::to_string(part.size()) + ":");
    hash.update(part);
  }
  return llvm::toHex(hash.final<20>(), /*LowerCase=*/true);
}

std::string weft::getCodeKey(StringRef source, const Processor &processor,
                             OptLevel level) {
  return getDigest({source, processor.getTriple().str(), processor.getName(),
                    processor.getFeatureString(), std::to_string(int(level))});
}

/// The notes of the loaded file that holds `code`, if they have a build ID. It
/// is a hash of that file, and stays right if the file is replaced meanwhile.
static std::string getBuildNotes(const void *code) {
  struct Search {
    uintptr_t address;
    std::string notes;
  } search = {reinterpret_cast<uintptr_t>(code), ""};
  dl_iterate_phdr(
      [](dl_phdr_info *file, size_t, void *data) {
        auto &search = *static_cast<Search *>(data);
        bool holdsCode = false;
        search.notes.clear();
        for (const auto &segment :
             ArrayRef(file->dlpi_phdr, file->dlpi_phnum)) {
          uintptr_t start = file->dlpi_addr + segment.p_vaddr;
          holdsCode |= segment.p_type == PT_LOAD &&
                       search.address - start < segment.p_memsz;
          if (segment.p_type == PT_NOTE)
            search.notes.append(reinterpret_cast<const char *>(start),
                                segment.p_memsz);
        }
        return int(holdsCode);
      },
      &search);
  // A note's type, NT_GNU_BUILD_ID, comes just before its owner.
  return StringRef(search.notes).contains({"\3\0\0\0GNU\0", 8}) ? search.notes
                                                                : "";
}

/// Empty if this build cannot be told from others.
static const std::string &getBuildDigest() {
  static const std::string digest = [] {
    std::string own = getBuildNotes(reinterpret_cast<void *>(&getDigest));
    std::string llvm =
        getBuildNotes(reinterpret_cast<void *>(&llvm::pruneCache));
    return own.empty() ? own : getDigest({own, llvm, LLVM_VERSION_STRING});
  }();
  return digest;
}

static uint64_t getMaxBytes() {
  constexpr uint64_t byDefault = uint64_t(512) << 20;
  std::string text = llvm::sys::Process::GetEnv("WEFT_CACHE_SIZE").value_or("");
  if (text == "0")
    return 0;
  if (text.empty())
    return byDefault;
  auto policy = llvm::expectedToOptional(llvm::parseCachePruningPolicy(
      "cache_size_bytes=" + StringRef(text).lower()));
  return policy ? policy->MaxSizeBytes : byDefault;
}

/// Returns a folder that only this user can touch, or else nothing. Whoever can
/// write there decides what code the user runs.
static std::string openFolder() {
  SmallString<128> path(
      llvm::sys::Process::GetEnv("WEFT_CACHE_DIR").value_or(""));
  if (path.empty()) {
    if (!llvm::sys::path::cache_directory(path))
      return "";
    // An empty XDG_CACHE_HOME counts as unset, and a relative one as invalid.
    if (!llvm::sys::path::is_absolute(path)) {
      if (!llvm::sys::path::home_directory(path))
        return "";
      llvm::sys::path::append(path, ".cache");
    }
    llvm::sys::path::append(path, "weft");
  }
  llvm::sys::path::append(path, "code-" + Twine(geteuid()));
  fs::file_status status;
  if (fs::create_directories(path, /*IgnoreExisting=*/true, fs::owner_all) ||
      fs::status(path, status, /*Follow=*/false) || !fs::is_directory(status) ||
      status.getUser() != geteuid() ||
      (status.permissions() & (fs::group_all | fs::others_all)))
    return "";
  return path.str().str();
}

Cache::Cache(bool isWanted) : maxBytes(getMaxBytes()) {
  if (isWanted && maxBytes != 0 && !getBuildDigest().empty())
    folder = openFolder();
}

Cache::~Cache() {
  if (storedBytes == 0)
    return;
  llvm::CachePruningPolicy policy;
  policy.MaxSizeBytes = maxBytes;
  policy.MaxSizeFiles = 50000;
  policy.Expiration = std::chrono::hours(30 * 24);
  // Pruning looks at every file, which is too slow for each small addition.
  policy.Interval =
      std::chrono::seconds(storedBytes > maxBytes / 1024 ? 0 : 60);
  // LLVM aborts if it cannot measure the disk.
  if (fs::disk_space(folder))
    llvm::pruneCache(folder, policy);
}

/// LLVM prunes only files with this prefix.
std::string Cache::getPath(StringRef key) const {
  return folder + "/llvmcache-" + getDigest({getBuildDigest(), key});
}

// A file holds a digest of its name and its object, and then the object. LLVM's
// `localCache` checks nothing, aborts on a full disk, and installs signal
// handlers in its host.

std::optional<std::string> Cache::load(StringRef key) const {
  if (folder.empty())
    return std::nullopt;
  std::string path = getPath(key);
  if (!fs::is_regular_file(path))
    return std::nullopt;
  auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false,
                                          /*RequiresNullTerminator=*/true,
                                          /*IsVolatile=*/true);
  if (!file)
    return std::nullopt;
  auto [digest, object] = (*file)->getBuffer().split('\n');
  if (digest != getDigest({getBuildDigest(), key, object}))
    return std::nullopt;
  return object.str();
}

void Cache::store(StringRef key, StringRef object) {
  if (folder.empty())
    return;
  std::string contents =
      getDigest({getBuildDigest(), key, object}) + "\n" + object.str();
  // Writing past this limit raises a signal.
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || contents.size() > limit.rlim_cur)
    return;
  // The name of the folder may hold a `%`, which `createUniqueFile` replaces.
  std::string path = getPath(key);
  std::string draft = path + "." + std::to_string(getpid()) + "." +
                      std::to_string(llvm::sys::Process::GetRandomNumber());
  int descriptor = -1;
  if (fs::openFileForWrite(draft, descriptor, fs::CD_CreateNew, fs::OF_None,
                           fs::owner_read | fs::owner_write))
    return;
  llvm::raw_fd_ostream os(descriptor, /*shouldClose=*/true);
  os << contents;
  os.close();
  if (os.has_error() || fs::rename(draft, path))
    std::ignore = fs::remove(draft);
  os.clear_error();
  storedBytes += contents.size();
}
