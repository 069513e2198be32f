//===- Profiler.cpp - Samples what compiled code is computing -------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Profiler.h"

using namespace mlir;
using namespace mlir::weft;

// The compiled code passes no context, and any thread may call.
static std::mutex currentMutex;
static Profiler *current = nullptr;
static uint64_t numProfilers = 0;

Profiler::Profiler(ArrayAttr names, Ticker &ticker)
    : exclusive(currentMutex), names(names), times(names.size()),
      ticker(ticker) {
  current = this;
  ++numProfilers;
  ticker.setListener([this](Ticker::Duration elapsed) { sample(elapsed); });
}

Profiler::~Profiler() {
  ticker.setListener(nullptr);
  current = nullptr;
}

Executable::Replacement Profiler::getReplacement() {
  return {profileFunctionName, reinterpret_cast<void *>(&getRecordOfThread)};
}

int64_t Profiler::getRecordOfThread() {
  thread_local uint64_t owner = 0;
  thread_local std::atomic<int64_t> *record = nullptr;
  if (std::exchange(owner, numProfilers) != numProfilers) {
    // The spare rows keep other threads' records out of its cache lines.
    constexpr int64_t spareRows = 4;
    int64_t slots = getProfileSlot(int64_t(current->names.size()) + spareRows,
                                   ProfileColumn::Points);
    std::scoped_lock lock(current->recordsMutex);
    record = current->records.emplace_back(slots).data();
    *record = noProfileRow;
  }
  return reinterpret_cast<int64_t>(record);
}

void Profiler::observe(bool isKernel, double milliseconds) {
  std::chrono::duration<double> time(milliseconds / 1e3);
  int64_t row = *reinterpret_cast<std::atomic<int64_t> *>(getRecordOfThread());
  if (isKernel)
    current->kernelTimes[row] += time;
  else
    current->copyTime = current->copyTime.value_or(0 * time) + time;
}

void Profiler::sample(Ticker::Duration elapsed) {
  std::scoped_lock lock(recordsMutex);
  for (const Record &record : records)
    if (int64_t row = record.front(); row != noProfileRow)
      times[row] += elapsed;
}

void Profiler::addTo(std::vector<StageProfile> &profile) {
  ticker.setListener(nullptr);
  llvm::StringMap<size_t> positions;
  for (auto [position, stage] : llvm::enumerate(profile))
    positions[stage.name] = position;
  auto find = [&](StringRef name) -> StageProfile & {
    auto [entry, isNew] = positions.try_emplace(name, profile.size());
    if (isNew)
      profile.emplace_back().name = name;
    return profile[entry->second];
  };
  for (auto [row, name] :
       llvm::enumerate(names.getAsValueRange<StringAttr>())) {
    StageProfile &stage = find(name);
    auto kernels = kernelTimes.find(int64_t(row));
    stage.time += kernels == kernelTimes.end() ? times[row] : kernels->second;
    int64_t pointsAtRoot = 0;
    for (const Record &record : records) {
      auto get = [&, row = int64_t(row)](ProfileColumn column) -> int64_t {
        return record[getProfileSlot(row, column)];
      };
      stage.points += get(ProfileColumn::Points);
      stage.flops += double(get(ProfileColumn::Flops));
      stage.maxBytes = std::max(stage.maxBytes, get(ProfileColumn::Bytes));
      pointsAtRoot = std::max(pointsAtRoot, get(ProfileColumn::PointsAtRoot));
    }
    stage.pointsAtRoot += pointsAtRoot;
  }
  if (copyTime)
    find("(copies)").time += *copyTime;
}
