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

bool Progress::isDue() {
  if (!line.isVisible() || Clock::now() < nextUpdate)
    return false;
  nextUpdate = Clock::now() + interval;
  return true;
}

void Progress::show(const Twine &text, double ratio) {
  std::chrono::duration<double> elapsed = Clock::now() - start;
  auto left = std::chrono::ceil<std::chrono::seconds>(elapsed * ratio).count();
  line.show(llvm::formatv("step {0}: {1}, {2}:{3,0+2} left", step, text.str(),
                          left / 60, left % 60));
}

void Progress::update(unsigned done) {
  if (done >= 2 && isDue())
    show(Twine(done) + " of " + Twine(total) + " runs",
         double(total - done) / (done - 1));
}

void Progress::showShare(double share) {
  constexpr size_t width = 30;
  if (!(share > 0) || !isDue())
    return;
  std::string bar(size_t(share * width), '#');
  bar.resize(width, '.');
  show("[" + bar + "] " + Twine(int(share * 100)) + "%", (1 - share) / share);
}
