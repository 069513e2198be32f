//===- ObjectFile.cpp - Joins ELF objects into one ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/ObjectFile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELF.h"

#include <cstring>

using namespace mlir;
using namespace mlir::weft;
using namespace llvm::ELF;
using llvm::cantFail;

static_assert(llvm::endianness::native == llvm::endianness::little,
              "headers are read and written as they lie in memory");

constexpr StringLiteral constantSection = ".rodata.weft";

/// LLVM's reader has types of its own for the same bytes.
template <typename To, typename From>
static To toPlain(const From &from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(static_cast<void *>(&to), &from, sizeof(To));
  return to;
}

ObjectFile::Place ObjectFile::append(StringRef name, const Elf64_Shdr &header,
                                     StringRef bytes) {
  auto [number, isNew] = sectionNumbers.try_emplace(name, sections.size() + 1);
  if (isNew) {
    Elf64_Sym symbol{};
    symbol.setBindingAndType(STB_LOCAL, STT_SECTION);
    symbol.st_shndx = number->second;
    sections.push_back({name.str(), header, {}, {}, addSymbol("", symbol)});
    sections.back().header.sh_size = 0;
  }
  Section &section = sections[number->second - 1];
  uint64_t alignment = std::max<uint64_t>(header.sh_addralign, 1);
  uint64_t offset = llvm::alignTo(section.header.sh_size, alignment);
  section.header.sh_addralign =
      std::max(section.header.sh_addralign, alignment);
  section.header.sh_size = offset + header.sh_size;
  if (header.sh_type != SHT_NOBITS)
    section.pieces.emplace_back(offset, bytes);
  return {number->second, offset};
}

uint32_t ObjectFile::addSymbol(std::string name, Elf64_Sym entry) {
  if (entry.getBinding() != STB_LOCAL) {
    auto [known, isNew] = globals.try_emplace(name, symbols.size());
    if (!isNew) {
      if (entry.st_shndx != SHN_UNDEF)
        symbols[known->second].entry = entry;
      return known->second;
    }
  }
  symbols.push_back({std::move(name), entry});
  return symbols.size() - 1;
}

llvm::Error ObjectFile::add(StringRef object, StringRef from, StringRef to) {
  auto *copy = static_cast<char *>(copies.Allocate(object.size(), 8));
  llvm::copy(object, copy);
  auto file = llvm::object::ELF64LEFile::create({copy, object.size()});
  if (!file)
    return file.takeError();
  fileHeader = toPlain<Elf64_Ehdr>(file->getHeader());

  auto headers = cantFail(file->sections());
  SmallVector<Place> places(headers.size());
  for (auto [header, place] : llvm::zip_equal(headers, places)) {
    if (header.sh_flags & (SHF_GROUP | SHF_LINK_ORDER))
      return llvm::createStringError("a symbol in a comdat is not supported");
    if (llvm::is_contained<uint32_t>(
            {SHT_NULL, SHT_SYMTAB, SHT_STRTAB, SHT_RELA}, header.sh_type))
      continue;
    place = append(
        cantFail(file->getSectionName(header)), toPlain<Elf64_Shdr>(header),
        header.sh_type == SHT_NOBITS
            ? StringRef()
            : llvm::toStringRef(cantFail(file->getSectionContents(header))));
  }

  // What each symbol has become, and what a relocation must add to that.
  SmallVector<std::pair<uint32_t, int64_t>> targets;
  for (const auto &table : headers) {
    if (table.sh_type != SHT_SYMTAB)
      continue;
    StringRef names = cantFail(file->getStringTableForSymtab(table));
    for (const auto &symbol : cantFail(file->symbols(&table))) {
      auto entry = toPlain<Elf64_Sym>(symbol);
      Place place = entry.st_shndx < places.size() ? places[entry.st_shndx]
                                                   : Place{entry.st_shndx, 0};
      if (targets.empty() || entry.getType() == STT_FILE) {
        targets.emplace_back(0, 0);
      } else if (entry.getType() == STT_SECTION) {
        targets.emplace_back(sections[place.section - 1].symbol, place.offset);
      } else {
        entry.st_shndx = place.section;
        entry.st_value += place.offset;
        StringRef name = cantFail(symbol.getName(names));
        StringRef prefix = name.consume_front(from) ? to : "";
        targets.emplace_back(addSymbol((prefix + name).str(), entry), 0);
      }
    }
  }

  for (const auto &table : headers) {
    if (table.sh_type != SHT_RELA)
      continue;
    Place place = places[table.sh_info];
    for (const auto &relocation : cantFail(file->relas(table))) {
      auto entry = toPlain<Elf64_Rela>(relocation);
      auto [symbol, addend] = targets[entry.getSymbol()];
      entry.r_offset += place.offset;
      entry.r_addend += addend;
      entry.setSymbol(symbol);
      sections[place.section - 1].relocations.push_back(entry);
    }
  }
  return llvm::Error::success();
}

void ObjectFile::addConstant(StringRef name, StringRef bytes,
                             uint64_t alignment) {
  Elf64_Shdr header{};
  header.sh_type = SHT_PROGBITS;
  header.sh_flags = SHF_ALLOC;
  header.sh_size = bytes.size();
  header.sh_addralign = alignment;
  Place place = append(constantSection, header, bytes);
  Elf64_Sym entry{0, 0, STV_HIDDEN, place.section, place.offset, bytes.size()};
  entry.setBindingAndType(STB_GLOBAL, STT_OBJECT);
  addSymbol(name.str(), entry);
}

size_t ObjectFile::getMaxSize() const {
  constexpr size_t overhead = 256;
  size_t size = 4 * overhead;
  for (const Section &section : sections)
    size += overhead + 2 * section.name.size() + section.header.sh_addralign +
            (section.pieces.empty() ? 0 : section.header.sh_size) +
            section.relocations.size() * sizeof(Elf64_Rela);
  for (const Symbol &symbol : symbols)
    size += sizeof(Elf64_Sym) + symbol.name.size() + 1;
  return size;
}

template <typename T>
static StringRef asBytes(const std::vector<T> &entries) {
  return {reinterpret_cast<const char *>(entries.data()),
          entries.size() * sizeof(T)};
}

/// Fills the gaps with zeros. `written` bytes are there already.
static void writePieces(raw_ostream &os, uint64_t written,
                        ArrayRef<std::pair<uint64_t, StringRef>> pieces) {
  for (auto [offset, bytes] : pieces) {
    os.write_zeros(offset - written) << bytes;
    written = offset + bytes.size();
  }
}

void ObjectFile::writeConstants(raw_ostream &os) const {
  if (uint16_t number = sectionNumbers.lookup(constantSection))
    writePieces(os, 0, sections[number - 1].pieces);
}

SmallVector<char, 0> ObjectFile::getBytes() const {
  SmallVector<char, 0> bytes;
  bytes.reserve(getMaxSize());
  llvm::raw_svector_ostream stream(bytes);
  write(stream);
  return bytes;
}

void ObjectFile::write(raw_ostream &os, bool omitsConstants) const {
  std::string strings(1, '\0');
  auto addString = [&](const Twine &text) -> uint32_t {
    size_t start = strings.size();
    strings += text.str() + '\0';
    return start;
  };

  // Local symbols must come first.
  std::vector<Elf64_Sym> table;
  std::vector<uint32_t> positions(symbols.size());
  uint32_t numLocals = 0;
  for (bool wantsLocal : {true, false}) {
    numLocals = table.size();
    for (auto [symbol, position] : llvm::zip_equal(symbols, positions)) {
      Elf64_Sym entry = symbol.entry;
      if ((entry.st_other & 3) == STV_HIDDEN && entry.st_shndx != SHN_UNDEF)
        entry.setBinding(STB_LOCAL);
      if ((entry.getBinding() == STB_LOCAL) != wantsLocal)
        continue;
      entry.st_name = symbol.name.empty() ? 0 : addString(symbol.name);
      position = table.size();
      table.push_back(entry);
    }
  }

  std::vector<Elf64_Shdr> headers(1);
  std::vector<std::pair<uint64_t, StringRef>> pieces;
  uint64_t end = sizeof(Elf64_Ehdr);
  auto place = [&](Elf64_Shdr header,
                   ArrayRef<std::pair<uint64_t, StringRef>> contents) {
    header.sh_offset = llvm::alignTo(end, header.sh_addralign);
    for (auto [offset, bytes] : contents) {
      pieces.emplace_back(header.sh_offset + offset, bytes);
      end = header.sh_offset + offset + bytes.size();
    }
    headers.push_back(header);
  };
  auto placeTable = [&](uint32_t name, uint32_t type, StringRef bytes,
                        uint32_t link, uint32_t info, uint64_t entryBytes) {
    place({name, type, /*sh_flags=*/type == SHT_RELA ? SHF_INFO_LINK : 0U,
           /*sh_addr=*/0, /*sh_offset=*/0, bytes.size(), link, info,
           /*sh_addralign=*/8, entryBytes},
          {{0, bytes}});
  };
  for (const Section &section : sections) {
    Elf64_Shdr header = section.header;
    if (omitsConstants && section.name == constantSection) {
      constexpr uint64_t largestPage = 64 << 10;
      header.sh_name = addString(reservedSection);
      header.sh_type = SHT_NOBITS;
      header.sh_addralign = largestPage;
      place(header, {});
    } else {
      header.sh_name = addString(section.name);
      place(header, section.pieces);
    }
  }
  uint32_t symbolsNumber = headers.size();
  placeTable(addString(".symtab"), SHT_SYMTAB, asBytes(table), /*link=*/0,
             numLocals, sizeof(Elf64_Sym));
  std::vector<std::vector<Elf64_Rela>> relocations;
  for (auto [position, section] : llvm::enumerate(sections)) {
    if (section.relocations.empty())
      continue;
    for (Elf64_Rela &entry : relocations.emplace_back(section.relocations))
      entry.setSymbol(positions[entry.getSymbol()]);
    placeTable(addString(".rela" + section.name), SHT_RELA,
               asBytes(relocations.back()), symbolsNumber, position + 1,
               sizeof(Elf64_Rela));
  }
  uint32_t stringsName = addString(".strtab");
  headers[symbolsNumber].sh_link = headers.size();
  placeTable(stringsName, SHT_STRTAB, strings, 0, 0, 0);

  std::vector<Elf64_Ehdr> first = {fileHeader};
  first[0].e_shoff = llvm::alignTo(end, 8);
  first[0].e_shnum = headers.size();
  first[0].e_shstrndx = headers.size() - 1;
  pieces.emplace_back(first[0].e_shoff, asBytes(headers));
  os << asBytes(first);
  writePieces(os, sizeof(Elf64_Ehdr), pieces);
}
