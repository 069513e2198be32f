//===- Tracer.cpp - Records the boxes that a run computes -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tracer.h"

#include "llvm/Support/Threading.h"

#include <cstdarg>

using namespace mlir;
using namespace mlir::weft;

using Clock = std::chrono::steady_clock;

// The compiled code passes no context, and any thread may call.
static std::mutex currentMutex;
static Tracer *current = nullptr;

Tracer::Tracer(ArrayAttr names, Trace &trace)
    : exclusive(currentMutex), names(names), trace(trace), start(Clock::now()) {
  // One run's times follow the last one's.
  if (!trace.boxes.empty())
    start -= trace.boxes.back().end;
  open[llvm::get_threadid()];
  current = this;
}

Tracer::~Tracer() { current = nullptr; }

Executable::Replacement Tracer::getReplacement() {
  return {traceFunctionName, reinterpret_cast<void *>(&report)};
}

void Tracer::report(int64_t event, int64_t count, ...) {
  SmallVector<int64_t, 16> numbers(count);
  va_list arguments;
  va_start(arguments, count);
  for (int64_t &number : numbers)
    number = va_arg(arguments, int64_t);
  va_end(arguments);

  Clock::duration now = Clock::now() - current->start;
  std::scoped_lock lock(current->mutex);
  auto *thread = current->open.try_emplace(llvm::get_threadid()).first;
  if (event == endOfTracedBox) {
    if (TracedBox *box = thread->second.pop_back_val())
      box->end = now;
    return;
  }
  Trace &trace = current->trace;
  bool hasPoints = numbers.front() >= 0;
  if (!hasPoints || trace.boxes.size() == Trace::maxBoxes) {
    trace.numDropped += hasPoints;
    thread->second.push_back(nullptr);
    return;
  }
  TensorBox box;
  for (size_t dim = 1; dim < numbers.size(); dim += 2) {
    box.origin.push_back(numbers[dim]);
    box.shape.push_back(numbers[dim + 1] - numbers[dim]);
  }
  thread->second.push_back(&trace.boxes.emplace_back(
      TracedBox{cast<StringAttr>(current->names[event]), std::move(box),
                unsigned(thread - current->open.begin()), now, now}));
}
