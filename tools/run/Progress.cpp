//===- Progress.cpp - How far a long step has come ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Progress.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::weft;

constexpr std::chrono::milliseconds firstDelay{500}, interval{100};

Progress::Progress(MLIRContext *context, unsigned step, unsigned total)
    : step(step), total(total), start(Clock::now()),
      nextUpdate(start + firstDelay), line(context) {}

void Progress::update(unsigned done) {
  if (!line.isVisible() || done < 2 || Clock::now() < nextUpdate)
    return;
  Clock::time_point now = Clock::now();
  nextUpdate = now + interval;

  std::chrono::duration<double> elapsed = now - start;
  auto left = std::chrono::ceil<std::chrono::seconds>(elapsed / (done - 1) *
                                                      (total - done))
                  .count();
  line.show(llvm::formatv("step {0}: {1} of {2} runs, {3}:{4,0+2} left", step,
                          done, total, left / 60, left % 60));
}
