//===- Errors.cpp - Diagnostics as values ---------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Errors.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::weft::capi;

WeftError *weft::capi::makeError(WeftErrorCode code, const Twine &text) {
  return new WeftError{code, ("error: " + text).str()};
}

static StringRef spell(DiagnosticSeverity severity) {
  switch (severity) {
  case DiagnosticSeverity::Error:
    return "error";
  case DiagnosticSeverity::Warning:
    return "warning";
  case DiagnosticSeverity::Remark:
    return "remark";
  case DiagnosticSeverity::Note:
    return "note";
  }
  llvm_unreachable("unknown severity");
}

static void print(const Diagnostic &diagnostic, raw_ostream &os) {
  if (auto loc = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>())
    os << loc.getFilename().getValue() << ":" << loc.getLine() << ":"
       << loc.getColumn() << ": ";
  os << spell(diagnostic.getSeverity()) << ": " << diagnostic;
}

void Messages::add(Diagnostic &diagnostic) {
  std::string text;
  llvm::raw_string_ostream os(text);
  print(diagnostic, os);
  for (const Diagnostic &note : diagnostic.getNotes())
    print(note, os << "\n");

  DiagnosticSeverity severity = diagnostic.getSeverity();
  if (severity == DiagnosticSeverity::Error)
    errors.push_back(text);
  else if (callback)
    others.emplace_back(severity == DiagnosticSeverity::Warning
                            ? WeftSeverityWarning
                            : WeftSeverityRemark,
                        text);
}

WeftError *Messages::finish(WeftErrorCode code) {
  WeftError *error = nullptr;
  if (code != WeftErrorNone)
    error = new WeftError{code, llvm::join(errors, "\n")};
  errors.clear();
  for (const auto &[severity, text] : std::exchange(others, {}))
    callback(severity, text.c_str(), userData);
  return error;
}

WeftErrorCode weftErrorGetCode(const WeftError *error) {
  return error ? error->code : WeftErrorNone;
}

const char *weftErrorGetMessage(const WeftError *error) {
  return error ? error->message.c_str() : "";
}

void weftErrorDestroy(WeftError *error) { delete error; }
