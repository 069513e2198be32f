//===- Mistakes.cpp - Common mistakes in MLIR text ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Support/Mistakes.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Location.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

//===----------------------------------------------------------------------===//
// Nesting
//===----------------------------------------------------------------------===//

/// `text` starts after an opening quote. Weights make strings very long.
static StringRef skipString(StringRef text) {
  while (true) {
    auto [part, rest] = text.split('"');
    if ((part.size() - part.rtrim('\\').size()) % 2 == 0 || rest.empty())
      return rest;
    text = rest;
  }
}

/// Returns where the nesting passes `limit`, or null. Each operator in a
/// formula is a level, as each open bracket is.
static const char *findTooDeep(StringRef text, size_t limit) {
  struct Bracket {
    bool isAngle;
    size_t depth;
  };
  SmallVector<Bracket> open = {{false, 0}};
  size_t depth = 0;
  auto close = [&] {
    if (open.size() > 1)
      depth = open.pop_back_val().depth - 1;
  };
  while (!text.empty() && depth <= limit) {
    char letter = text.front();
    if (llvm::isAlnum(letter) || letter == '_') {
      StringRef word =
          text.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
      depth += word == "mod" || word == "floordiv" || word == "ceildiv";
      text = text.drop_front(word.size());
      continue;
    }
    if (text.consume_front("->") || text.consume_front(">=") ||
        text.consume_front("<="))
      continue;
    text = text.drop_front();
    if (letter == '"') {
      text = skipString(text);
    } else if (letter == '/' && text.starts_with("/")) {
      text = text.drop_until([](char c) { return c == '\n' || c == '\r'; });
    } else if (StringRef("([{<").contains(letter)) {
      open.push_back({letter == '<', ++depth});
    } else if (StringRef(")]}>").contains(letter)) {
      while (letter != '>' && open.back().isAngle)
        close();
      if (letter != '>' || open.back().isAngle)
        close();
    } else if (StringRef("+-*").contains(letter)) {
      ++depth;
    } else if (StringRef(",:=").contains(letter)) {
      depth = open.back().depth;
    }
  }
  return depth > limit ? text.data() : nullptr;
}

LogicalResult weft::checkNesting(const llvm::MemoryBuffer &text,
                                 MLIRContext *context) {
  constexpr size_t maxDepth = 5000;
  const char *place =
      isBytecode(text) ? nullptr : findTooDeep(text.getBuffer(), maxDepth);
  if (!place)
    return success();
  StringRef before(text.getBufferStart(), place - text.getBufferStart());
  return emitError(FileLineColLoc::get(
             context, text.getBufferIdentifier(), before.count('\n') + 1,
             before.size() - (before.rfind('\n') + 1)))
         << "this is nested too deeply: the limit is " << maxDepth
         << " brackets and operators";
}

//===----------------------------------------------------------------------===//
// Messages
//===----------------------------------------------------------------------===//

/// The line of `loc`, before and from its column.
static std::pair<StringRef, StringRef> findLine(const llvm::SourceMgr &sources,
                                                FileLineColLoc loc) {
  for (unsigned id = 1; loc && id <= sources.getNumBuffers(); ++id) {
    const llvm::MemoryBuffer *file = sources.getMemoryBuffer(id);
    const char *start =
        file->getBufferIdentifier() == loc.getFilename() && !isBytecode(*file)
            ? sources.getBufferInfo(id).getPointerForLineNumber(loc.getLine())
            : nullptr;
    if (!start)
      continue;
    StringRef line =
        StringRef(start, file->getBufferEnd() - start).split('\n').first;
    constexpr size_t reach = 80;
    return {line.take_front(loc.getColumn() - 1).take_back(reach),
            line.substr(loc.getColumn() - 1, reach)};
  }
  return {};
}

static std::string explain(StringRef message, StringRef before,
                           StringRef after) {
  SmallVector<StringRef> number;
  auto matches = [](StringRef pattern, StringRef text,
                    SmallVectorImpl<StringRef> *groups = nullptr) {
    return llvm::Regex(pattern).match(text, groups);
  };
  // The lexer ends a number before an exponent, or finds none at a point.
  StringRef digits = before.drop_front(before.rtrim("0123456789").size());
  std::string token = (digits + after).str();
  if (!matches("[[:alnum:]_.%@]$", before.drop_back(digits.size())) &&
      matches("^([0-9]+)([eE][-+]?[0-9]+)", token, &number))
    return ("MLIR's floats need a point before the exponent; write " +
            number[1] + ".0" + number[2])
        .str();
  if (before.ends_with(".") && message.contains("ellipsis") &&
      matches("^[0-9]+", after, &number))
    return ("MLIR's floats need a digit before the point; write 0." + number[0])
        .str();

  if (before.contains("graph.") && before.contains('[')) {
    if (message.starts_with("non-affine expression"))
      return "a subscript can only be multiplied or divided by an integer "
             "literal; compute this index with 'arith.muli', "
             "'arith.floordivsi' "
             "or 'arith.remsi', and use that value";
    if (matches("^ *(/|% )", after))
      return "a subscript divides with 'floordiv' and 'mod', as in '%i mod 2'";
  }

  if (matches("(signless|different type than prior).*'ui([0-9]+)'", message,
              &number) &&
      (number[1] == "signless" || before.contains("arith.")))
    return (message + "; 'arith' ops take no unsigned types. Read a 'ui" +
            number[2] + "' element as 'i" + number[2] +
            "', and use the unsigned ops on it, such as 'arith.uitofp' and "
            "'arith.extui'")
        .str();
  return "";
}

std::function<LogicalResult(Diagnostic &)>
weft::makeExplainer(const llvm::SourceMgr &sources) {
  return [&sources, isExplaining = false](Diagnostic &error) mutable {
    if (isExplaining || error.getSeverity() != DiagnosticSeverity::Error)
      return failure();
    auto [before, after] =
        findLine(sources, dyn_cast<FileLineColLoc>(error.getLocation()));
    std::string better = explain(error.str(), before, after);
    if (better.empty())
      return failure();
    llvm::SaveAndRestore guard(isExplaining, true);
    emitError(error.getLocation(), better);
    return success();
  };
}
