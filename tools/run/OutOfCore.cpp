//===- OutOfCore.cpp - A step that works window by window -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "OutOfCore.h"

#include "MemoryBudget.h"
#include "Progress.h"
#include "Support/OutputFile.h"
#include "llvm/ADT/ScopeExit.h"

using namespace mlir;
using namespace mlir::weft;
using llvm::Error;
using llvm::Expected;

/// Larger tiles gain nothing, and fall out of the caches before they are
/// written.
constexpr double idealTileBytes = 16 << 20;
/// For threads' stacks, buffers, and the pages around those that are read.
constexpr double spareBytes = ArrayReader::overhead + (16 << 20);

static double countPoints(const TensorBox &box) {
  return llvm::product_of(box.shape, 1.0);
}

SmallVector<std::optional<TensorBox>>
OutOfCore::getWindows(const TensorBox &box) const {
  SmallVector<std::optional<TensorBox>> windows(group.size(), box);
  for (auto [window, output] : llvm::zip_equal(windows, group))
    for (auto [coordinate, start] :
         llvm::zip_equal(window->origin, output->box.origin))
      coordinate += start;
  return windows;
}

FailureOr<OutOfCore::Tile> OutOfCore::measure(TensorBox box) {
  std::optional<Needs> needs =
      session.query(feeds.describe(), names, getWindows(box));
  if (!needs)
    return failure();
  double bytes = feeds.countBytes(*needs).first;
  for (const Output *output : group) {
    ElementType type = *output->node.element;
    // It is written as `f32`.
    bool isWidened = type.getKind() == ElementType::Kind::BFloat;
    bytes += countPoints(box) * type.getBytes() * (isWidened ? 3 : 1);
  }
  return Tile{std::move(box), std::move(*needs), bytes};
}

/// Cuts the outermost dimension whose halves need little of each other, since
/// such tiles are contiguous in the files. Gives nothing for one pixel.
FailureOr<SmallVector<OutOfCore::Tile, 0>> OutOfCore::halve(const Tile &tile) {
  constexpr double goodShare = 0.53;
  constexpr int64_t maxChannels = 4;
  SmallVector<Tile, 0> best;
  double least = INFINITY;
  for (auto [dim, extent] : llvm::enumerate(tile.box.shape)) {
    if (extent < 2 || group.front()->box.shape[dim] <= maxChannels)
      continue;
    TensorBox first = tile.box, second = tile.box;
    first.shape[dim] /= 2;
    second.origin[dim] += first.shape[dim];
    second.shape[dim] -= first.shape[dim];
    std::optional<Tile> lower = measure(first);
    std::optional<Tile> upper = lower ? measure(second) : FailureOr<Tile>();
    if (!upper)
      return failure();
    if (double mean = (lower->bytes + upper->bytes) / 2; mean < least) {
      least = mean;
      best = {*lower, *upper};
    }
    if (least <= goodShare * tile.bytes)
      break;
  }
  return best;
}

LogicalResult OutOfCore::reportTooLarge(const Tile &tile) {
  const Output &output = *group.front();
  InFlightDiagnostic error = emitError(output.node.loc)
                             << "even the window "
                             << getWindows(tile.box).front()->str() << " of '"
                             << output.name << "' does not fit in the "
                             << formatBytes(room) << " that --memory leaves: ";
  if (tile.bytes <= room)
    return error << "its stages are too large";
  auto [bytes, largest] = feeds.countBytes(tile.needs);
  return error << "it needs " << tile.needs.parts[largest].str() << " of '"
               << feeds.describe()[largest].node << "', and "
               << formatBytes(bytes) << " of all feeds";
}

LogicalResult OutOfCore::store(Output &output, Tensor &part,
                               const TensorBox &box) {
  if (output.result)
    paste(part, *output.result, box.origin);
  else if (Error error = output.writer->write(part, box.origin))
    return emitError(output.node.loc) << "cannot write '" << output.path
                                      << "': " << toString(std::move(error));
  return success();
}

FailureOr<bool> OutOfCore::compute(const Tile &tile) {
  // Fresh memory for each tile would cost more than computing it.
  SmallVector<std::optional<Destination>> destinations;
  double spare = room - tile.bytes;
  for (Output *output : group) {
    ElementType type = *output->node.element;
    auto bytes = size_t(countPoints(tile.box)) * type.getBytes();
    std::optional<Buffer> &buffer = output->buffer;
    if (!buffer || buffer->size() < bytes ||
        buffer->size() > bytes + bytes / 4) {
      buffer.reset();
      if (Error error = Buffer::allocate(bytes + bytes / 8).moveInto(buffer))
        return emitError(output->node.loc, toString(std::move(error)));
    }
    spare -= double(buffer->size() - bytes);
    destinations.push_back(Destination{type, tile.box.shape, buffer->data()});
  }
  budget.setLimit(int64_t(std::max(spare, 0.0)));
  llvm::scope_exit release([&] { feeds.release(); });
  Expected<SmallVector<Feed>> parts = feeds.read(tile.needs);
  if (!parts)
    return emitError(group.front()->node.loc, toString(parts.takeError()));

  ScopedDiagnosticHandler retry(
      session.getGraph().getLoc().getContext(),
      [&](Diagnostic &) { return success(budget.hasRefused()); });
  std::optional<Fetched> results =
      session.run(*parts, names, {}, destinations, getWindows(tile.box));
  bool hasRefused = budget.hasRefused();
  budget.setLimit(INT64_MAX);
  if (!results)
    return hasRefused ? FailureOr<bool>(false) : FailureOr<bool>();
  for (auto [output, part] : llvm::zip_equal(group, *results))
    if (failed(store(*output, *part, tile.box)))
      return failure();
  pointsDone += countPoints(tile.box) * double(group.size());
  progress.showShare(pointsDone / numPoints);
  return true;
}

LogicalResult OutOfCore::cover(const Tile &tile) {
  // Beyond this share, the halves are mostly halo.
  constexpr double worthwhileShare = 0.6;
  bool fits = tile.bytes <= room && countPoints(tile.box) < tooManyPoints;
  std::optional<SmallVector<Tile, 0>> halves = halve(tile);
  if (!halves)
    return failure();
  if (fits &&
      (tile.bytes <= std::min(idealTileBytes, room / 4) || halves->empty() ||
       halves->front().bytes + halves->back().bytes >
           2 * worthwhileShare * tile.bytes)) {
    std::optional<bool> isDone = compute(tile);
    if (!isDone || *isDone)
      return success(isDone.has_value());
    tooManyPoints = countPoints(tile.box);
  }
  if (halves->empty())
    return reportTooLarge(tile);
  return failure(failed(cover(halves->front())) ||
                 failed(cover(halves->back())));
}

LogicalResult OutOfCore::computeAll(MutableArrayRef<Output> outputs) {
  llvm::MapVector<ArrayRef<int64_t>, SmallVector<Output *>> groups;
  double keptBytes = 0;
  for (Output &output : outputs) {
    groups[output.box.shape].push_back(&output);
    numPoints += countPoints(output.box);
    if (!output.writer)
      keptBytes += countPoints(output.box) * output.node.element->getBytes();
  }
  for (const auto &[shape, members] : groups) {
    group = members;
    names = llvm::map_to_vector(group, std::mem_fn(&Output::name));
    // This compiles, and so comes before the memory is measured.
    std::optional<Tile> whole = measure(TensorBox::getWhole(shape));
    if (!whole)
      return failure();
    // An image is converted and compressed in memory.
    constexpr double keptCopies = 4;
    double taken =
        double(getResidentBytes()) + spareBytes + keptBytes * keptCopies;
    room = double(maxBytes) - taken;
    if (room <= 0)
      return emitError(group.front()->node.loc,
                       "--memory leaves no room for windows: ")
             << formatBytes(taken)
             << " go to the compiler, and to feeds and fetches that are no "
                ".npy files";

    for (Output *output : group) {
      if (output->writer)
        continue;
      if (Error error = Tensor::allocate(*output->node.element, shape)
                            .moveInto(output->result))
        return emitError(output->node.loc, toString(std::move(error)));
    }
    tooManyPoints = INFINITY;
    if (failed(cover(*whole)))
      return failure();
    for (Output *output : group)
      output->buffer.reset();
  }
  return success();
}

/// Opens the files from `position` on, one inside the other.
LogicalResult OutOfCore::openFrom(MutableArrayRef<Output> outputs,
                                  size_t position) {
  if (position == outputs.size())
    return computeAll(outputs);
  Output &output = outputs[position];
  if (output.path.empty())
    return openFrom(outputs, position + 1);
  bool isReported = false;
  Error error =
      writeOutputFile(output.path, [&](llvm::raw_fd_ostream &os) -> Error {
        output.writer.emplace(os, output.box.shape);
        isReported = failed(openFrom(outputs, position + 1));
        return isReported ? llvm::createStringError("") : Error::success();
      });
  if (!error)
    return success();
  std::string message = toString(std::move(error));
  return isReported ? failure() : emitError(output.node.loc, message);
}

LogicalResult OutOfCore::run(MutableArrayRef<Output> outputs) {
  return openFrom(outputs, 0);
}
