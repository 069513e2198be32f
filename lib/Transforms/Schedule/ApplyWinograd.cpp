//===- ApplyWinograd.cpp - Convolutions with fewer products ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A tile of the result is A^T ((G filter G^T) * (B^T input B)) A, where `*`
// multiplies point by point and sums over the channels. Each transform of a
// tile is two stages, one for each direction.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Schedule/Passes.h"

#include "Analysis/Convolutions.h"
#include "Rewrites.h"
#include "Transforms/Utils/Graphs.h"

#include <cmath>

namespace mlir::weft {
#define GEN_PASS_DEF_APPLYWINOGRADPASS
#include "Transforms/Schedule/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

using Row = SmallVector<double>;
using Matrix = SmallVector<Row>;
/// The update's loops have their own numbers, and the new ones follow.
using Loops = SmallVector<unsigned>;

namespace {
struct Transforms {
  Matrix filter, input, output;
};
} // namespace

/// The coefficients of the monic polynomial with these roots, from the constant
/// up, but for the root at `skipped`.
static Row getPolynomial(ArrayRef<double> roots, size_t skipped) {
  Row polynomial = {1};
  for (auto [position, root] : llvm::enumerate(roots)) {
    if (position == skipped)
      continue;
    polynomial.insert(polynomial.begin(), 0);
    for (size_t power : llvm::seq(polynomial.size() - 1))
      polynomial[power] -= root * polynomial[power + 1];
  }
  return polynomial;
}

/// Toom and Cook's construction, from some points and infinity.
static Transforms getTransforms(int64_t size) {
  // Points near 1 and its neighbours keep the factors, and the errors, small.
  Row points = size == 2 ? Row{0, 1, -1} : Row{0, 0.625, -0.625, 1.5, -1.5};
  Transforms result;
  result.output.resize(size);
  for (auto [position, point] : llvm::enumerate(points)) {
    double scale = 1;
    for (double other : points)
      scale /= other == point ? 1 : point - other;
    result.filter.push_back({scale, scale * point, scale * point * point});
    result.input.push_back(getPolynomial(points, position));
    for (auto [power, row] : llvm::enumerate(result.output))
      row.push_back(std::pow(point, power));
  }
  result.filter.push_back({0, 0, 1});
  result.input.push_back(getPolynomial(points, points.size()));
  result.output.back().push_back(1);
  return result;
}

namespace {
/// A new stage, and the loop of each of its dimensions.
struct Derived {
  graph::StageOp stage;
  Loops loops;
};

class Rewriter {
public:
  Rewriter(graph::Nodes &nodes, const Convolution &convolution, int64_t size);
  void run();

private:
  using Point = DenseMap<unsigned, Value>;

  unsigned addLoop(StringRef name);
  ArrayAttr getNames(ArrayRef<unsigned> loops);
  Derived define(Loops loops, function_ref<Value(Point)> body);

  Value getIndex(int64_t value);
  Value getNumber(double value);
  Value apply(AffineExpr expr, Value operand);
  Value getInputIndex(const Convolution::Axis &axis, Value tile,
                      int64_t offset);
  Value read(const Derived &source, const Point &point);
  Value read(graph::AtOp original, const Point &point);
  Value add(Value lhs, Value rhs);
  Value multiply(Value lhs, Value rhs);
  Value transform(const Matrix &matrix, Value row,
                  function_ref<Value(int64_t)> getElement);
  Value transformFilter(Point point);
  Derived multiplyTiles(const Derived &tiles, const Derived &filter,
                        Loops loops);
  void finishStage(const Derived &blocks);

  graph::Nodes &nodes;
  const Convolution &convolution;
  graph::UpdateOp update;
  int64_t size;
  Transforms transforms;
  ImplicitLocOpBuilder builder;
  Type type;
  SmallVector<Attribute> loopNames;
  ArrayRef<StringLiteral> suffixes = winogradSuffixes;
  /// For each axis: the tile, a point of its transform, and one of its result.
  std::array<unsigned, 2> tile, inner, outer;
};
} // namespace

Rewriter::Rewriter(graph::Nodes &nodes, const Convolution &convolution,
                   int64_t size)
    : nodes(nodes), convolution(convolution), update(convolution.update),
      size(size), transforms(getTransforms(size)),
      builder(update.getLoc(), update),
      type(update.getStore().getValues().front().getType()),
      loopNames(update.getLoopNames().getValue()),
      tile{addLoop("ty"), addLoop("tx")}, inner{addLoop("a"), addLoop("b")},
      outer{addLoop("i"), addLoop("j")} {}

//===----------------------------------------------------------------------===//
// Nodes
//===----------------------------------------------------------------------===//

unsigned Rewriter::addLoop(StringRef name) {
  StringAttr unique = builder.getStringAttr(name);
  while (llvm::is_contained(loopNames, unique))
    unique = builder.getStringAttr(unique.getValue() + "_");
  loopNames.push_back(unique);
  return loopNames.size() - 1;
}

ArrayAttr Rewriter::getNames(ArrayRef<unsigned> loops) {
  return builder.getArrayAttr(llvm::map_to_vector(
      loops, [&](unsigned loop) { return loopNames[loop]; }));
}

Derived Rewriter::define(Loops loops, function_ref<Value(Point)> body) {
  graph::StageOp stage =
      addStage(nodes, builder, update, suffixes.consume_front(),
               getNames(loops).getValue(), [&](ValueRange variables) {
                 Point point;
                 for (auto [loop, variable] : llvm::zip(loops, variables))
                   point[loop] = variable;
                 return body(std::move(point));
               });
  return {stage, std::move(loops)};
}

//===----------------------------------------------------------------------===//
// Bodies
//===----------------------------------------------------------------------===//

Value Rewriter::getIndex(int64_t value) {
  return arith::ConstantIndexOp::create(builder, value);
}

Value Rewriter::getNumber(double value) {
  return arith::ConstantOp::create(builder, builder.getFloatAttr(type, value));
}

Value Rewriter::apply(AffineExpr expr, Value operand) {
  return expandWrapping(builder, builder.getLoc(), expr, operand);
}

/// The last tile may overhang. It repeats the edge, which then cancels out.
Value Rewriter::getInputIndex(const Convolution::Axis &axis, Value tile,
                              int64_t offset) {
  Value index = apply(builder.getAffineDimExpr(0) * size + offset, tile);
  if ((axis.extent - 1) / size * size + offset <= axis.extent + 1)
    return index;
  return arith::MinSIOp::create(builder, index, getIndex(axis.extent + 1));
}

Value Rewriter::read(const Derived &source, const Point &point) {
  auto subscripts = llvm::map_to_vector(
      source.loops, [&](unsigned loop) { return point.at(loop); });
  return readStage(builder, source.stage, subscripts);
}

/// The loops that `point` lacks are 0.
Value Rewriter::read(graph::AtOp original, const Point &point) {
  IRMapping mapping;
  for (Value index : original.getIndices()) {
    auto loop = dyn_cast<BlockArgument>(index);
    Value value = loop ? point.lookup(loop.getArgNumber()) : nullptr;
    mapping.map(index, value ? value : getIndex(0));
  }
  return builder.clone(*original, mapping)->getResult(0);
}

Value Rewriter::add(Value lhs, Value rhs) {
  if (!lhs)
    return rhs;
  return arith::AddFOp::create(builder, lhs, rhs,
                               arith::FastMathFlags::contract);
}

Value Rewriter::multiply(Value lhs, Value rhs) {
  return arith::MulFOp::create(builder, lhs, rhs,
                               arith::FastMathFlags::contract);
}

/// The product of `row` of `matrix` with a vector. Where the loop of `row` is
/// unrolled, each copy keeps only its own terms, and all share their loads.
Value Rewriter::transform(const Matrix &matrix, Value row,
                          function_ref<Value(int64_t)> getElement) {
  auto elements =
      llvm::map_to_vector(llvm::seq(int64_t(matrix.back().size())), getElement);
  Value result;
  for (auto [number, factors] : llvm::enumerate(matrix)) {
    Value sum;
    for (auto [element, factor] : llvm::zip(elements, factors))
      if (factor == 1)
        sum = add(sum, element);
    for (auto [element, factor] : llvm::zip(elements, factors))
      if (factor != 1 && factor != 0)
        sum = add(sum, multiply(element, getNumber(factor)));
    if (result) {
      Value isHere = arith::CmpIOp::create(builder, arith::CmpIPredicate::eq,
                                           row, getIndex(int64_t(number)));
      sum = arith::SelectOp::create(builder, isHere, sum, result);
    }
    result = sum;
  }
  return result;
}

Value Rewriter::transformFilter(Point point) {
  // The factors do not change in the inner loops, so they are selected first.
  auto dot = [&](unsigned axis, function_ref<Value()> getElement) {
    Value sum;
    for (int64_t tap : llvm::seq(3)) {
      Value factor = getNumber(transforms.filter.front()[tap]);
      for (size_t row : llvm::seq<size_t>(1, transforms.filter.size())) {
        Value isHere =
            arith::CmpIOp::create(builder, arith::CmpIPredicate::eq,
                                  point[inner[axis]], getIndex(int64_t(row)));
        factor = arith::SelectOp::create(
            builder, isHere, getNumber(transforms.filter[row][tap]), factor);
      }
      point[convolution.axes[axis].tapLoop] = getIndex(tap);
      sum = add(sum, multiply(getElement(), factor));
    }
    return sum;
  };
  return dot(0, [&] {
    return dot(1, [&] { return read(convolution.filter, point); });
  });
}

Derived Rewriter::multiplyTiles(const Derived &tiles, const Derived &filter,
                                Loops loops) {
  Derived sums = define(loops, [&](const Point &) { return getNumber(0); });
  SmallVector<Attribute> lower, upper;
  for (unsigned loop : convolution.channels) {
    loops.push_back(loop);
    lower.push_back(
        update.getLowerBounds()[loop - update.getNumPureVariables()]);
    upper.push_back(
        update.getUpperBounds()[loop - update.getNumPureVariables()]);
  }
  builder.setInsertionPoint(update);
  auto terms = graph::UpdateOp::create(
      builder, (update.getStage() + suffixes.consume_front()).str(),
      graph::Nodes::getRef(sums.stage), getNames(loops),
      builder.getArrayAttr(lower), builder.getArrayAttr(upper));
  nodes.insert(terms);
  builder.setInsertionPointToEnd(terms.getBody());
  ValueRange variables = terms.getBody()->getArguments();
  Point point;
  for (auto [loop, variable] : llvm::zip(loops, variables))
    point[loop] = variable;
  Value old = read(sums, point), left = read(tiles, point);
  Value sum = arith::AddFOp::create(
      builder, old, multiply(left, read(filter, point)),
      arith::FastMathFlags::reassoc | arith::FastMathFlags::contract);
  size_t rank = sums.loops.size();
  graph::StoreOp::create(builder, sum, builder.getMultiDimIdentityMap(rank),
                         variables.take_front(rank), /*condition=*/nullptr);
  return sums;
}

void Rewriter::finishStage(const Derived &blocks) {
  auto stage = nodes.lookup<graph::StageOp>(update.getStageAttr());
  graph::YieldOp yield = stage.getYield();
  builder.setInsertionPoint(yield);
  Point point;
  for (auto [loop, dim] : llvm::enumerate(update.getPureDimensions()))
    point[loop] = stage.getBody()->getArgument(dim);
  AffineExpr index = builder.getAffineDimExpr(0);
  for (auto [number, axis] : llvm::enumerate(convolution.axes)) {
    point[tile[number]] = apply(index.floorDiv(size), point[axis.loop]);
    point[outer[number]] = apply(index % size, point[axis.loop]);
  }
  yield->setOperand(0, add(yield.getOperand(0), read(blocks, point)));
}

template <typename... Ts>
static Loops join(const Ts &...parts) {
  Loops loops;
  (llvm::append_range(loops, ArrayRef<unsigned>(parts)), ...);
  return loops;
}

void Rewriter::run() {
  const auto &[y, x] = convolution.axes;
  const Loops &batches = convolution.batches, &outputs = convolution.outputs,
              &channels = convolution.channels;
  auto groups = llvm::filter_to_vector(batches, [&](unsigned loop) {
    graph::AtOp filter = convolution.filter;
    return llvm::is_contained(filter.getIndices(),
                              update.getBody()->getArgument(loop));
  });
  Derived filter =
      define(join(inner, groups, channels, outputs),
             [&](const Point &point) { return transformFilter(point); });

  auto along = [&](Loops loops, const Matrix &matrix, unsigned row,
                   auto getElement) {
    return define(std::move(loops), [&](const Point &point) {
      return transform(matrix, point.at(row), [&](int64_t position) {
        return getElement(point, position);
      });
    });
  };
  Derived rows = along(
      join(batches, tile[0], inner[0], x.loop, channels), transforms.input,
      inner[0], [&, &y = y](Point point, int64_t offset) {
        point[y.loop] = getInputIndex(y, point.at(tile[0]), offset);
        return read(convolution.input, point);
      });
  Derived tiles = along(join(inner, batches, tile, channels), transforms.input,
                        inner[1], [&, &x = x](Point point, int64_t offset) {
                          point[x.loop] =
                              getInputIndex(x, point.at(tile[1]), offset);
                          return read(rows, point);
                        });
  Derived sums =
      multiplyTiles(tiles, filter, join(inner, batches, tile, outputs));
  // In the loops of this copy, the sums can start and end in registers.
  Derived products =
      define(sums.loops, [&](const Point &point) { return read(sums, point); });
  Derived columns =
      along(join(batches, tile[0], outer[0], tile[1], inner[1], outputs),
            transforms.output, outer[0], [&](Point point, int64_t position) {
              point[inner[0]] = getIndex(position);
              return read(products, point);
            });
  Derived blocks =
      along(join(batches, tile[0], outer[0], tile[1], outer[1], outputs),
            transforms.output, outer[1], [&](Point point, int64_t position) {
              point[inner[1]] = getIndex(position);
              return read(columns, point);
            });
  finishStage(blocks);
  nodes.erase(update);
}

static LogicalResult applyWinograd(graph::GraphOp graph,
                                   schedule::ScheduleOp schedule) {
  if (schedule.getOps<schedule::WinogradOp>().empty())
    return success();
  std::optional<NodeGraph> dependencies = NodeGraph::create(graph);
  if (!dependencies)
    return failure();
  ConvolutionFinder finder(*dependencies);
  graph::Nodes nodes(graph);
  auto matches = matchRewrites<schedule::WinogradOp, Convolution>(
      nodes, schedule, [&](auto, graph::UpdateOp update, StringRef &obstacle) {
        return finder.match(update, obstacle);
      });
  if (failed(matches))
    return failure();
  for (auto &[directive, convolution] : *matches)
    Rewriter(nodes, convolution, int64_t(directive.getSize())).run();
  return success();
}

namespace {
struct ApplyWinogradPass final
    : weft::impl::ApplyWinogradPassBase<ApplyWinogradPass> {
  void runOnOperation() override {
    if (failed(forEachScheduledGraph(getOperation(), applyWinograd)))
      signalPassFailure();
  }
};
} // namespace
