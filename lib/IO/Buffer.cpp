//===- Buffer.cpp - Owned memory whose allocation may fail ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "IO/Buffer.h"

#include "llvm/Support/Alignment.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Process.h"

#include <cstdlib>
#include <cstring>
#include <limits>
#include <sys/mman.h>

using namespace mlir::weft;

void Buffer::Release::operator()(void *block) const {
  if (mappedBytes != 0)
    munmap(block, mappedBytes);
  else
    std::free(block);
}

llvm::Expected<Buffer> Buffer::allocate(size_t size, Placement placement) {
  auto outOfMemory = [&] {
    return llvm::createStringError("out of memory: cannot allocate " +
                                   llvm::Twine(size) + " bytes");
  };
  // Keeps the rounding below from wrapping around.
  if (size > std::numeric_limits<size_t>::max() / 2)
    return outOfMemory();

  if (placement == Placement::Aligned) {
    void *block =
        std::aligned_alloc(alignment, llvm::alignTo(size + 1, alignment));
    if (!block)
      return outOfMemory();
    // Faults in small pages can cost more than computing the elements.
    constexpr size_t hugePageBytes = 2 << 20;
    if (size >= 2 * hugePageBytes) {
      size_t skipped = llvm::offsetToAlignedAddr(
          block, llvm::Align(llvm::sys::Process::getPageSizeEstimate()));
      madvise(static_cast<char *>(block) + skipped, size - skipped,
              MADV_HUGEPAGE);
    }
    return Buffer(block, 0, static_cast<char *>(block), size);
  }

  size_t page = llvm::sys::Process::getPageSizeEstimate();
  size_t usable = llvm::alignTo(size, page);
  size_t mapped = usable + 2 * page;
  void *block =
      mmap(nullptr, mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED)
    return outOfMemory();
  char *first = static_cast<char *>(block) + page;
  size_t slack = placement == Placement::GuardBack ? usable - size : 0;
  Buffer buffer(block, mapped, first + slack, size);
  if (mprotect(first, usable, PROT_READ | PROT_WRITE) != 0)
    return outOfMemory();
  std::memset(first, poison, usable);
  return buffer;
}

Buffer Buffer::borrow(char *data, size_t size) {
  alignas(alignment) static char nothing;
  return Buffer(nullptr, 0, size == 0 ? &nothing : data, size);
}
