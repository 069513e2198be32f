//===- RandomOps.cpp - Seeded random numbers ------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The numbers are TensorFlow's own. Philox 4x32-10 ("Parallel Random Numbers:
// As Easy as 1, 2, 3", Salmon et al., 2011) maps a counter to a block of four
// words, so each element is a pure function of its position and of the run's
// number.
//
//===----------------------------------------------------------------------===//

#include "Families.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/Support/xxhash.h"

#include <array>

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

/// Each run moves the counter on by this many blocks for each element.
constexpr int64_t blocksPerElement = 256;

namespace {
/// The random numbers of one run of a node, in the body of `loops`.
class Stream {
public:
  Stream(OpContext &op, Loops &loops, int64_t numElements, Type type);

  /// A block gives four values, or two of 64 bits.
  static int64_t getValuesPerBlock(Type type) {
    return type.getIntOrFloatBitWidth() == 64 ? 2 : 4;
  }

  /// These give the value at `position`, counted from the start of the run's
  /// first block.
  Scalar getInteger(Scalar position);
  Scalar getUniform(Scalar position);
  Scalar getNormal(Scalar position);

private:
  using Block = std::array<Scalar, 4>;
  Block getBlock(Scalar position);
  /// The words of one value. For 64 bits, `firstIsHigh` gives their order.
  Scalar getBits(const Block &block, Scalar position, bool firstIsHigh);
  static Scalar toUnitInterval(Scalar bits, Type type);

  uint64_t key, nonce;
  Type type, word, doubleWord;
  bool isWide;
  Scalar start = 0;
};
} // namespace

Stream::Stream(OpContext &op, Loops &loops, int64_t numElements, Type type)
    : key(op.getInt("seed")), nonce(op.getInt("seed2")), type(type),
      word(op.getI32Type()), doubleWord(op.getI64Type()),
      isWide(getValuesPerBlock(type) == 2) {
  if (key == 0 && nonce == 0)
    key = llvm::xxh3_64bits(op.getNodeName());
  start = loops.read(Tensor(op.getRunCount(), /*hasNoSign=*/true), {}) *
          (numElements * blocksPerElement);
}

Stream::Block Stream::getBlock(Scalar position) {
  auto getLow = [&](Scalar x) { return x.cast(word, /*toUnsigned=*/true); };
  auto widen = [&](Scalar x) {
    return x.cast(doubleWord, /*toUnsigned=*/true);
  };
  Scalar counter = start + (position >> (isWide ? 1 : 2));
  Scalar low = getLow(counter);
  Block block = {low, getLow(counter >> 32), low.adopt(int64_t(nonce)),
                 low.adopt(int64_t(nonce >> 32))};
  for (int64_t round = 0; round < 10; ++round) {
    int64_t lowKey = llvm::Lo_32(key) + round * 0x9E3779B9;
    int64_t highKey = llvm::Hi_32(key) + round * 0xBB67AE85;
    Scalar first = widen(block[0]) * int64_t(0xD2511F53);
    Scalar second = widen(block[2]) * int64_t(0xCD9E8D57);
    block = {getLow(second >> 32) ^ block[1] ^ lowKey, getLow(second),
             getLow(first >> 32) ^ block[3] ^ highKey, getLow(first)};
  }
  return block;
}

Scalar Stream::getBits(const Block &block, Scalar position, bool firstIsHigh) {
  Scalar isEarly = (position & (isWide ? 1 : 2)) == 0;
  Scalar first = select(isEarly, block[0], block[2]);
  Scalar second = select(isEarly, block[1], block[3]);
  if (!isWide)
    return select((position & 1) == 0, first, second);
  if (!firstIsHigh)
    std::swap(first, second);
  Scalar high = first.cast(doubleWord, /*toUnsigned=*/true) << 32;
  return high | second.cast(doubleWord);
}

/// The low bits become the fraction of a number from 1 to below 2.
Scalar Stream::toUnitInterval(Scalar bits, Type type) {
  auto real = cast<FloatType>(type);
  int64_t one =
      APFloat::getOne(real.getFloatSemantics()).bitcastToAPInt().getSExtValue();
  int64_t fraction = llvm::maxUIntN(real.getFPMantissaWidth() - 1);
  bits = bits.cast(IntegerType::get(type.getContext(), real.getWidth()));
  return ((bits & fraction) | one).bitcast(type) - 1;
}

Scalar Stream::getInteger(Scalar position) {
  return getBits(getBlock(position), position, /*firstIsHigh=*/false);
}

Scalar Stream::getUniform(Scalar position) {
  return toUnitInterval(
      getBits(getBlock(position), position, /*firstIsHigh=*/true), type);
}

/// The Box-Muller transform makes two neighbours from two uniform numbers.
Scalar Stream::getNormal(Scalar position) {
  Block block = getBlock(position);
  auto getUnit = [&](Scalar at) {
    return toUnitInterval(getBits(block, at, /*firstIsHigh=*/true),
                          isWide ? type : Float32Type::get(type.getContext()));
  };
  Scalar radius = sqrt(-2 * log(max(getUnit(position & ~1), 1e-7)));
  Scalar angle = 2 * llvm::numbers::pi * getUnit(position | 1);
  Scalar sine = apply<math::SinOp>(angle), cosine = apply<math::CosOp>(angle);
  return radius * select((position & 1) == 0, sine, cosine);
}

/// `draw` takes an element's position in row-major order.
static Tensor generate(OpContext &op, ArrayRef<int64_t> shape,
                       function_ref<Scalar(Stream &, Scalar)> draw) {
  Type type = op.getResultElementType();
  Loops loops(op);
  AffineExpr position = loops.constant(0);
  for (int64_t extent : shape)
    position = position * extent + loops.parallel(extent);
  Stream stream(op, loops, countElements(shape), type);
  return loops.yield(draw(stream, loops.index(position)).cast(type));
}

/// Each group of values takes, in order, the first normal numbers of a stretch
/// of its own that lie within two deviations.
static Tensor generateTruncated(OpContext &op, ArrayRef<int64_t> shape) {
  // Too few of these are accepted less than once in 10^14 groups, which leaves
  // a 0.
  constexpr int64_t numTries = 16;
  Type type = op.getResultElementType();
  int64_t count = countElements(shape), size = Stream::getValuesPerBlock(type);
  int64_t numGroups = llvm::divideCeilSigned(count, size);
  int64_t blocksPerGroup = size * blocksPerElement / 4;

  Loops drawing(op, "tries");
  Subscripts point = drawing.parallel({numTries, numGroups});
  Scalar position =
      drawing.index(point[1] * (blocksPerGroup * size) + point[0]);
  Tensor tries =
      drawing.yield(Stream(op, drawing, count, type).getNormal(position));

  // How many tries up to each one are accepted.
  Loops counting(op, "ranks");
  point = counting.parallel({numTries, numGroups});
  AffineExpr k = counting.reduction(numTries);
  Scalar isAccepted = abs(counting.read(tries, {k, point[1]})) < 2;
  Scalar isEarlier = counting.index(point[0] - k) >= 0;
  Tensor ranks = counting.sum((isAccepted & isEarlier).cast(op.getI32Type()));

  Loops picking(op, "picks");
  point = picking.parallel({size, numGroups});
  k = picking.reduction(numTries);
  Scalar value = picking.read(tries, {k, point[1]});
  Scalar rank = picking.index(point[0] + 1).cast(op.getI32Type());
  Scalar isNext = picking.read(ranks, {k, point[1]}) == rank;
  Tensor picks = picking.sum(select(isNext & (abs(value) < 2), value, 0));

  Loops ordering(op);
  AffineExpr i = ordering.parallel(count);
  Scalar pick = ordering.read(picks, {i % size, i.floorDiv(size)});
  return reshape(op, ordering.yield(pick.cast(type)), shape);
}

static FailureOr<Shape> getShapeOfReals(OpContext &op) {
  if (!isa<FloatType>(op.getResultElementType()))
    return op.emitError() << "the result's type must be a float";
  return getShapeInput(op, 0);
}

template <Scalar (Stream::*Draw)(Scalar)>
static LogicalResult importDistribution(OpContext &op) {
  FailureOr<Shape> shape = getShapeOfReals(op);
  return failed(shape) ? failure()
                       : finish(op, generate(op, *shape, std::mem_fn(Draw)));
}

static LogicalResult importTruncatedNormal(OpContext &op) {
  FailureOr<Shape> shape = getShapeOfReals(op);
  return failed(shape) ? failure() : finish(op, generateTruncated(op, *shape));
}

static LogicalResult importUniformInt(OpContext &op) {
  Type type = op.getResultElementType();
  if (op.isResultUnsigned() || (!type.isInteger(32) && !type.isInteger(64)) ||
      op.getInputType(1).getElementType() != type)
    return op.emitError()
           << "the result and the bounds must have the type int32, or int64";
  FailureOr<Shape> shape = getShapeInput(op, 0);
  FailureOr<int64_t> low = op.getIntInput(1);
  FailureOr<int64_t> high = op.getIntInput(2);
  if (failed(shape) || failed(low) || failed(high))
    return failure();
  if (*low >= *high && countElements(*shape) != 0)
    return op.emitError() << "no integer is from " << *low << " to below "
                          << *high;
  auto range = int64_t(uint64_t(*high) - uint64_t(*low));
  return finish(op, generate(op, *shape, [&](Stream &stream, Scalar position) {
                  return stream.getInteger(position) % range + *low;
                }));
}

void tensorflow::addRandomOps(OpTable &table) {
  auto add = [&](StringRef name, OpDefinition::Import import) {
    define(table, name, {takes::list}, std::move(import)).random();
  };
  add("RandomUniform", importDistribution<&Stream::getUniform>);
  add("RandomStandardNormal", importDistribution<&Stream::getNormal>);
  add("TruncatedNormal", importTruncatedNormal);
  Operand bound = takes::integer.rank(0);
  define(table, "RandomUniformInt", {takes::list, bound, bound},
         importUniformInt)
      .random();
}
