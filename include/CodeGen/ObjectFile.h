//===- ObjectFile.h - Joins ELF objects into one ----------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_OBJECTFILE_H
#define WEFT_CODEGEN_OBJECTFILE_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace mlir::weft {

/// Does what `ld -r` and `objcopy --localize-hidden` would, for the objects
/// that LLVM writes, so that only a shared library needs a linker. A hidden
/// symbol joins the parts, and is local in the whole.
class ObjectFile {
public:
  /// Copies `object`. Each of its symbols that starts with `from` gets `to` in
  /// place of that.
  llvm::Error add(StringRef object, StringRef from = "", StringRef to = "");

  /// Defines a hidden symbol for `bytes`, which must outlive this object.
  void addConstant(StringRef name, StringRef bytes, uint64_t alignment);

  /// With `omitsConstants`, their section has a size but no bytes, and pages of
  /// its own. It is named `reservedSection`.
  void write(raw_ostream &os, bool omitsConstants = false) const;
  /// Writes the bytes of that section.
  void writeConstants(raw_ostream &os) const;
  SmallVector<char, 0> getBytes() const;

  static constexpr StringLiteral reservedSection = ".weft.constants";

private:
  struct Section {
    std::string name;
    /// Its size covers all pieces.
    llvm::ELF::Elf64_Shdr header;
    /// Each with its offset.
    std::vector<std::pair<uint64_t, StringRef>> pieces;
    /// They refer to positions in `symbols`.
    std::vector<llvm::ELF::Elf64_Rela> relocations;
    uint32_t symbol;
  };
  struct Symbol {
    std::string name;
    llvm::ELF::Elf64_Sym entry;
  };
  /// Where a piece has gone.
  struct Place {
    uint16_t section = llvm::ELF::SHN_UNDEF;
    uint64_t offset = 0;
  };

  Place append(StringRef name, const llvm::ELF::Elf64_Shdr &header,
               StringRef bytes);
  /// Enough room for what `write` writes.
  size_t getMaxSize() const;
  uint32_t addSymbol(std::string name, llvm::ELF::Elf64_Sym entry);

  llvm::ELF::Elf64_Ehdr fileHeader{};
  /// A section's number is one more than its position.
  std::vector<Section> sections;
  std::vector<Symbol> symbols = {{}};
  llvm::StringMap<uint16_t> sectionNumbers;
  llvm::StringMap<uint32_t> globals;
  llvm::BumpPtrAllocator copies;
};

} // namespace mlir::weft

#endif // WEFT_CODEGEN_OBJECTFILE_H
