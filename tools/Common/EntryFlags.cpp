//===- EntryFlags.cpp - Names runs of a TensorFlow graph ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Common/EntryFlags.h"

using namespace mlir;
using namespace mlir::weft;
using llvm::Error;
using tensorflow::Entry;

static Entry &getCurrent(std::vector<Entry> &entries) {
  if (entries.empty())
    entries.push_back({"run", {}, {}});
  return entries.back();
}

static Error addEntry(std::vector<Entry> &entries, StringRef name) {
  if (name.empty())
    return llvm::createStringError("an entry needs a name");
  if (llvm::any_of(entries, [&](const Entry &e) { return e.name == name; }))
    return llvm::createStringError("two entries have the name '" + name + "'");
  entries.push_back({name.str(), {}, {}});
  return Error::success();
}

static Error addFeed(Entry &entry, StringRef text) {
  auto [name, shape] = text.rsplit('=');
  tensorflow::Feed &feed = entry.feeds.emplace_back();
  feed.name = name;
  if (!text.contains('='))
    return Error::success();
  feed.shape.emplace();
  if (shape == "scalar")
    return Error::success();
  for (StringRef extent : llvm::split(shape, 'x'))
    if (extent.getAsInteger(10, feed.shape->emplace_back()) ||
        feed.shape->back() < 0)
      return llvm::createStringError(
          "expected a shape such as 32x784, or 'scalar', but got '" + shape +
          "'");
  return Error::success();
}

void weft::addEntryFlags(Flags &flags, std::vector<Entry> &entries) {
  flags.add("--entry", "NAME", "Start an entry of a TensorFlow graph",
            [&](StringRef name) { return addEntry(entries, name); });
  flags.add("--feed", "NODE[=SHAPE]",
            "Feed a tensor in that entry, as in x=32x784",
            [&](StringRef text) { return addFeed(getCurrent(entries), text); });
  flags.add("--fetch", "NODE", "Fetch a tensor or run a node in that entry",
            [&](StringRef name) {
              getCurrent(entries).fetches.push_back(name.str());
              return Error::success();
            });
}
