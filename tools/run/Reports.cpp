//===- Reports.cpp - Times, counts and profiles as text -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Reports.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace mlir::weft;
using llvm::formatv;

void weft::printBenchmark(const Timings &times, raw_ostream &os) {
  os << formatv("best {0:f3} ms, median {1:f3} ms of {2} runs\n",
                times.getBest().count() * 1e3, times.getMedian().count() * 1e3,
                times.getCount());
}

static std::string formatBytes(int64_t bytes) {
  if (bytes == 0)
    return "-";
  if (bytes < (1 << 10))
    return formatv("{0} B", bytes);
  if (bytes < (1 << 20))
    return formatv("{0:f1} KiB", double(bytes) / (1 << 10));
  return formatv("{0:f1} MiB", double(bytes) / (1 << 20));
}

void weft::printProfile(ArrayRef<StageProfile> profile, double fmaLimit,
                        raw_ostream &os) {
  Seconds total{};
  for (const StageProfile &stage : profile)
    total += stage.time;

  constexpr const char *row = "{0,10} {1,7} {2,7} {3,9} {4,11}  ";
  os << formatv(row, "thread ms", "share", "of FMA", "computed", "memory")
     << "stage\n";
  for (const StageProfile &stage : profile) {
    std::string share = "-", rate = "-", computed = "-";
    if (total.count() > 0)
      share = formatv("{0:f1}%", 100 * (stage.time / total));
    // A few samples say nothing.
    if (stage.flops > 0 && stage.time >= std::chrono::milliseconds(1))
      rate =
          formatv("{0:f0}%", 100 * stage.flops / stage.time.count() / fmaLimit);
    if (stage.pointsAtRoot > 0)
      computed =
          formatv("{0:f2}x", double(stage.points) / double(stage.pointsAtRoot));
    os << formatv(row, formatv("{0:f1}", stage.time.count() * 1e3).str(), share,
                  rate, computed, formatBytes(stage.maxBytes));
    llvm::printEscapedString(stage.name, os);
    os << "\n";
  }
}

void weft::printStats(const Session &session, raw_ostream &os) {
  namespace json = llvm::json;
  json::Object stages;
  for (const auto &[name, work] : session.getStats())
    stages[json::isUTF8(name) ? name : json::fixUTF8(name)] =
        json::Object{{"points", work.points}, {"max_bytes", work.maxBytes}};
  json::Object stats{{"stages", std::move(stages)}};
  const GpuStats &gpu = session.getGpuStats();
  if (session.getGraph().getOptions().usesGpu())
    stats["gpu"] = json::Object{{"kernels", gpu.kernels},
                                {"shared_bytes", gpu.sharedBytes},
                                {"copies", gpu.copies}};
  os << formatv("{0:2}\n", json::Value(std::move(stats)));
}
