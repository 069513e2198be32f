//===- TraceFile.cpp - Traces as JSON and as pictures ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TraceFile.h"

#include "Support/OutputFile.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace mlir::weft;
using llvm::Error;
using llvm::formatv;
namespace json = llvm::json;

static std::string toText(StringRef name) {
  return json::isUTF8(name) ? name.str() : json::fixUTF8(name);
}

static void printEvents(const Trace &trace, raw_ostream &os) {
  using Microseconds = std::chrono::duration<double, std::micro>;
  json::OStream out(os);
  out.object([&] {
    out.attribute("dropped", trace.numDropped);
    out.attributeArray("traceEvents", [&] {
      for (const TracedBox &event : trace.boxes)
        out.value(json::Object{
            {"name", toText(event.name)},
            {"ph", "X"},
            {"pid", 0},
            {"tid", event.thread},
            {"ts", Microseconds(event.start).count()},
            {"dur", Microseconds(event.end - event.start).count()},
            {"args", json::Object{{"origin", json::Array(event.box.origin)},
                                  {"shape", json::Array(event.box.shape)}}}});
    });
  });
  os << "\n";
}

namespace {
/// The boxes of one stage or update, seen along its two longest dimensions.
class Panel {
public:
  void add(const TensorBox &box, double when) {
    if (events.empty())
      hull = box;
    for (auto [start, extent, origin, length] :
         llvm::zip_equal(hull.origin, hull.shape, box.origin, box.shape)) {
      int64_t end = std::max(start + extent, origin + length);
      start = std::min(start, origin);
      extent = end - start;
    }
    events.emplace_back(&box, when);
  }

  void draw(StringRef name, raw_ostream &os) const;

  static constexpr double side = 280, titleHeight = 40, margin = 20;

private:
  TensorBox hull;
  /// With the share of all boxes that came before.
  std::vector<std::pair<const TensorBox *, double>> events;
};
} // namespace

void Panel::draw(StringRef name, raw_ostream &os) const {
  // XML has no way to spell a control character.
  std::string title = toText(name);
  std::replace_if(
      title.begin(), title.end(), [](uint8_t c) { return c < ' '; }, ' ');
  double points = 0;
  for (const TensorBox *box : llvm::make_first_range(events))
    points += llvm::product_of(box->shape, 1.0);
  os << R"(<text y="12" font-weight="bold">)";
  llvm::printHTMLEscaped(title, os);
  os << formatv(
            R"(</text><text y="28" font-size="11">{0}: {1} boxes, {2:f2}x its points</text>)",
            hull.str(), events.size(),
            points / llvm::product_of(hull.shape, 1.0))
     << "\n";

  auto dims = llvm::to_vector(llvm::seq(hull.shape.size()));
  llvm::sort(dims, [&](size_t a, size_t b) {
    return std::pair(hull.shape[a], b) > std::pair(hull.shape[b], a);
  });
  dims.resize(std::min<size_t>(dims.size(), 2));
  llvm::sort(dims, std::greater<>());
  // Across, then down. A thin stage is stretched until it shows.
  auto project = [&](const TensorBox &box, size_t axis) {
    constexpr double leastSide = 24;
    if (axis >= dims.size())
      return std::pair(0.0, leastSide);
    size_t dim = dims[axis];
    double scale = std::max(side / double(*llvm::max_element(hull.shape)),
                            leastSide / double(hull.shape[dim]));
    return std::pair(double(box.origin[dim] - hull.origin[dim]) * scale,
                     double(box.shape[dim]) * scale);
  };
  constexpr double seconds = 6, firstHue = 240;
  for (auto [box, when] : events) {
    auto [x, width] = project(*box, 0);
    auto [y, height] = project(*box, 1);
    os << formatv(
              R"svg(<rect x="{0:f2}" y="{1:f2}" width="{2:f2}" height="{3:f2}" fill="hsl({4:f0},80%,45%)" style="animation-delay:{5:f3}s"/>)svg",
              x, y + titleHeight, width, height, firstHue * (1 - when),
              when * seconds)
       << "\n";
  }
}

static void draw(const Trace &trace, raw_ostream &os) {
  // A browser is slow with more.
  constexpr size_t maxDrawn = 20'000, maxColumns = 3;
  size_t count = std::min(trace.boxes.size(), maxDrawn);
  llvm::MapVector<StringRef, Panel> panels;
  for (size_t position : llvm::seq(count))
    panels[trace.boxes[position].name].add(trace.boxes[position].box,
                                           double(position) / double(count));

  double width = Panel::side + Panel::margin,
         height = width + Panel::titleHeight;
  double across =
      width * double(std::clamp<size_t>(panels.size(), 2, maxColumns)) +
      Panel::margin;
  double down = height * double(llvm::divideCeil(panels.size(), maxColumns)) +
                2 * Panel::margin;
  os << formatv(
            R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:f0}" height="{1:f0}" font-family="sans-serif" font-size="13" style="background:white">)",
            across, down)
     << "\n<style>rect{fill-opacity:.5;stroke:#fff;stroke-width:.3;animation:"
        "appear .2s backwards}@keyframes appear{from{opacity:0}}</style>\n";
  for (auto [position, entry] : llvm::enumerate(panels)) {
    size_t row = position / maxColumns, column = position % maxColumns;
    os << formatv(R"svg(<g transform="translate({0:f0},{1:f0})">)svg",
                  Panel::margin + width * double(column),
                  Panel::margin + height * double(row));
    entry.second.draw(entry.first, os);
    os << "</g>\n";
  }
  os << formatv(R"(<text x="{0:f0}" y="{1:f0}">)", Panel::margin,
                down - Panel::margin / 2)
     << "Blue is early, red is late, and dark is computed again.";
  if (int64_t all = int64_t(trace.boxes.size()) + trace.numDropped;
      all > int64_t(count))
    os << " These are the first " << count << " of " << all << " boxes.";
  os << "</text>\n</svg>\n";
}

Error weft::checkTraceFile(StringRef path) {
  if (path.ends_with_insensitive(".json") || path.ends_with_insensitive(".svg"))
    return Error::success();
  return llvm::createStringError(
      "the name of a trace must end in .json or .svg");
}

Error weft::writeTraceFile(StringRef path, const Trace &trace) {
  return writeOutputFile(path, [&](raw_ostream &os) {
    (path.ends_with_insensitive(".svg") ? draw : printEvents)(trace, os);
    return Error::success();
  });
}
