//===- MemoryBudget.cpp - A cap on what compiled code allocates -----------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MemoryBudget.h"

#include "Runtime/Runtime.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"

#include <cmath>
#include <fstream>
#include <malloc.h>

using namespace mlir;
using namespace mlir::weft;

constexpr StringLiteral units = "KMGT";

llvm::Error weft::parseBytes(StringRef text, int64_t &bytes) {
  std::string upper = text.upper();
  StringRef number = upper;
  if (!number.consume_back("IB"))
    number.consume_back("B");
  size_t unit = number.empty() ? StringRef::npos : units.find(number.back());
  double size = 0;
  if (unit == StringRef::npos || number.drop_back().rtrim().getAsDouble(size) ||
      !(size > 0 && size < 1e6))
    return llvm::createStringError(
        "expected a size with a unit, such as 512M or 1.5G");
  bytes = int64_t(std::ceil(std::ldexp(size, 10 * int(unit + 1))));
  return llvm::Error::success();
}

std::string weft::formatBytes(double bytes) {
  size_t unit = 0;
  for (bytes /= 1024; bytes >= 1024 && unit + 1 < units.size(); ++unit)
    bytes /= 1024;
  return llvm::formatv("{0:f1} {1}B", bytes, units[unit]);
}

int64_t weft::getResidentBytes() {
  // What the compiler has freed need not count.
  malloc_trim(0);
  int64_t allPages = 0, residentPages = 0;
  std::ifstream("/proc/self/statm") >> allPages >> residentPages;
  return residentPages * llvm::sys::Process::getPageSizeEstimate();
}

void MemoryBudget::serve(weft_host &host) {
  // Otherwise `malloc` learns to keep large blocks after they are freed.
  constexpr int mappedBytes = 1 << 20;
  mallopt(M_MMAP_THRESHOLD, mappedBytes);
  host.user = this;
  host.allocate = [](void *user, size_t bytes) {
    return static_cast<MemoryBudget *>(user)->allocate(bytes);
  };
  host.release = [](void *user, void *block, size_t bytes) {
    static_cast<MemoryBudget *>(user)->release(block, bytes);
  };
}

void MemoryBudget::dropIdle(size_t keptBlocks) {
  for (; idle.size() > keptBlocks; idle.pop_front()) {
    std::free(idle.front().first);
    used -= int64_t(idle.front().second);
  }
}

void *MemoryBudget::allocate(size_t bytes) {
  std::scoped_lock lock(mutex);
  auto found =
      llvm::find_if(idle, [&](auto block) { return block.second == bytes; });
  if (found != idle.end()) {
    void *block = found->first;
    idle.erase(found);
    return block;
  }
  if (int64_t(bytes) > limit - used)
    dropIdle(0);
  void *block = nullptr;
  if (int64_t(bytes) <= limit - used)
    block = std::aligned_alloc(WeftAlignment,
                               llvm::alignTo(bytes + 1, WeftAlignment));
  if (block)
    used += int64_t(bytes);
  else
    refused = true;
  return block;
}

void MemoryBudget::release(void *block, size_t bytes) {
  constexpr size_t maxIdle = 32;
  std::scoped_lock lock(mutex);
  idle.emplace_back(block, bytes);
  dropIdle(maxIdle);
}

void MemoryBudget::setLimit(int64_t bytes) {
  std::scoped_lock lock(mutex);
  limit = bytes;
  refused = false;
  if (used > limit)
    dropIdle(0);
}
