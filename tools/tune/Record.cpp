//===- Record.cpp - The progress of a search, on disk ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Record.h"

#include "Support/OutputFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tune;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;

namespace json = llvm::json;

std::string tune::getDigest(StringRef text) {
  return llvm::utohexstr(llvm::xxh3_64bits(text));
}

static std::string getRecordPath(StringRef path) {
  return (path + ".tuning").str();
}

static Expected<std::string> readFile(StringRef path) {
  auto file = llvm::MemoryBuffer::getFile(path);
  if (!file)
    return createStringError("cannot read '" + path +
                             "': " + file.getError().message());
  return (*file)->getBuffer().str();
}

static bool parse(StringRef text, Record &record) {
  std::optional<json::Value> value =
      llvm::expectedToOptional(json::parse(text));
  if (!value)
    return false;
  json::Path::Root root;
  json::ObjectMapper fields(*value, root);
  std::vector<std::vector<uint64_t>> overrides;
  std::vector<std::string> tried;
  if (!fields || !fields.map("problem", record.problem) ||
      !fields.map("written", record.written) ||
      !fields.map("overrides", overrides) || !fields.map("tried", tried))
    return false;
  record.tried.insert(tried.begin(), tried.end());
  autoschedule::Overrides &best = record.best.emplace();
  for (ArrayRef<uint64_t> numbers : overrides) {
    if (numbers.size() != 3)
      return false;
    best[{static_cast<autoschedule::Question::Topic>(numbers[0]),
          static_cast<unsigned>(numbers[1])}] = numbers[2];
  }
  return true;
}

Expected<Record> Record::open(StringRef path, StringRef problem) {
  Record record;
  record.path = path;
  if (!llvm::sys::fs::exists(path)) {
    record.problem = problem;
    return record;
  }

  auto refuse = [&](const Twine &reason) {
    return createStringError("cannot resume from '" + path + "': " + reason +
                             "; remove it to start over, or choose another -o");
  };
  std::string recordPath = getRecordPath(path), schedule, text;
  if (!llvm::sys::fs::exists(recordPath))
    return refuse("there is no '" + recordPath + "' beside it");
  if (Error error = readFile(path).moveInto(schedule))
    return error;
  if (Error error = readFile(recordPath).moveInto(text))
    return error;
  if (!parse(text, record))
    return refuse("'" + recordPath + "' is damaged");
  if (record.problem != problem)
    return refuse("it was tuned for another graph, size, target or version");
  if (!llvm::is_contained(record.written, getDigest(schedule)))
    return refuse("it has been edited");
  return record;
}

Error Record::save() const {
  json::Array overrides;
  for (auto [question, option] : best.value_or(autoschedule::Overrides()))
    overrides.push_back(json::Array{llvm::to_underlying(question.topic),
                                    question.subject, option});
  json::Value value = json::Object{{"problem", problem},
                                   {"written", written},
                                   {"overrides", std::move(overrides)},
                                   {"tried", json::Array(tried)}};
  return writeOutputFile(
      getRecordPath(path),
      [&](raw_ostream &os) {
        os << value << '\n';
        return Error::success();
      },
      Durability::Synced);
}

Error Record::save(StringRef schedule) {
  // The record goes first, and accepts both the old schedule and the new one.
  written = {getDigest(schedule)};
  if (std::optional<std::string> old = llvm::expectedToOptional(readFile(path)))
    written.push_back(getDigest(*old));
  if (Error error = save())
    return error;
  return writeOutputFile(
      path,
      [&](raw_ostream &os) {
        os << schedule;
        return Error::success();
      },
      Durability::Synced);
}
