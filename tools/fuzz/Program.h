//===- Program.h - The fuzzer's model of a program ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Plain values that are cheap to copy and edit. The compiler only ever sees
// them as text, so the model shares none of its assumptions.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_FUZZ_PROGRAM_H
#define WEFT_TOOLS_FUZZ_PROGRAM_H

#include "CodeGen/OptLevel.h"
#include "mlir/Support/LLVM.h"
#include "llvm/ADT/APFloat.h"

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace mlir::weft::fuzz {

//===----------------------------------------------------------------------===//
// Scalars and expressions
//===----------------------------------------------------------------------===//

enum class ScalarType : uint8_t {
  I1,
  I8,
  I16,
  I32,
  I64,
  Index,
  F16,
  BF16,
  F32,
  F64
};

/// A scalar of any type, zero-extended.
using Bits = uint64_t;

inline bool isFloat(ScalarType type) { return type >= ScalarType::F16; }
unsigned getWidth(ScalarType type);
const llvm::fltSemantics &getSemantics(ScalarType type);
APInt toInteger(ScalarType type, Bits bits);
APFloat toFloat(ScalarType type, Bits bits);
double toDouble(ScalarType type, Bits bits);
Bits fromInteger(ScalarType type, int64_t value);
Bits fromDouble(ScalarType type, double value);

enum class Opcode : uint8_t {
  /// The value `bits`.
  Constant,
  /// The loop variable `name`.
  Variable,
  /// Extent number `bits` of the tensor `name`.
  Dim,
  /// The integer scalar placeholder `name`, as an index.
  Parameter,
  /// Value number `bits` of the node `name`, with the operands as subscripts.
  Read,
  /// The affine `mod`, which exists in subscripts only.
  Mod,
  /// Operand 1, replaced by operand 2 until operand 3 holds, and at most as
  /// often as operand 0 says. The variable `name` has its value, and `name_t`
  /// counts.
  Loop,
  /// `graph.random` of the operands.
  Random,
  /// Operand 0, once operand 1 is asserted, or with `bits`, its opposite
  /// printed.
  Effect,
  /// The read in operand 1 if the coordinate in operand 0 is odd, or else that
  /// in
  /// operand 2. An extern stage computes it.
  Extern,
#define OP(name, spelling) name,
#include "Opcodes.def"
};

/// A tree that serves as a value, a subscript or an extent.
struct Expr {
  Opcode opcode;
  ScalarType type;
  std::vector<Expr> operands;
  std::string name;
  Bits bits = 0;

  bool isConstant() const { return opcode == Opcode::Constant; }
  bool operator==(const Expr &other) const;
};

Expr makeConstant(ScalarType type, Bits bits);
Expr makeIndex(int64_t value);
Expr makeLeaf(Opcode opcode, StringRef name, Bits bits = 0);
/// The result has the type of the last operand.
Expr makeOp(Opcode opcode, std::vector<Expr> operands);
Expr makeOp(Opcode opcode, ScalarType type, std::vector<Expr> operands);
/// `index * scale + offset`, without the steps that do nothing.
Expr makeAffine(Expr index, int64_t scale, int64_t offset);

//===----------------------------------------------------------------------===//
// Graphs
//===----------------------------------------------------------------------===//

using Point = SmallVector<int64_t, 3>;
constexpr int64_t dynamicExtent = -1;

/// Elements in row-major order.
struct Array {
  Point shape;
  std::vector<Bits> elements;
};
using Arrays = std::map<std::string, Array>;

int64_t countElements(ArrayRef<int64_t> shape);
Point delinearize(int64_t position, ArrayRef<int64_t> shape);
int64_t linearize(ArrayRef<int64_t> point, ArrayRef<int64_t> shape);

struct Reduction {
  std::string name;
  Expr lower, upper;
};

/// What a schedule may do with an update's reduction loops. This only steers
/// the generator: a wrong guess costs a refusal.
enum class Freedom : uint8_t { None, Associative, Commutative, Disjoint };

/// A stage's first definition, or one of its updates.
struct Definition {
  std::string name;
  std::vector<std::string> pureVariables;
  std::vector<Reduction> reductions;
  std::vector<Expr> values;
  /// Where and whether an update stores.
  std::vector<Expr> subscripts;
  std::optional<Expr> condition;
  Freedom freedom = Freedom::None;
  /// Whether tensor cores suit its last two pure loops and its last reduction.
  bool isNarrowProduct = false;
};

enum class PadMode : uint8_t { Edge, Reflect, Symmetric, Wrap, Constant };

struct Node {
  enum class Kind : uint8_t {
    Placeholder,
    Constant,
    Pad,
    Stage,
    Realize,
    Loop,
    Carry,
    Final,
    Gradient
  };

  Kind kind = Kind::Stage;
  std::string name;
  std::vector<ScalarType> types;
  /// One extent for each dimension; all are dynamic unless this is a tensor.
  Point shape;
  bool isUnsigned = false;
  /// The likely shape of a placeholder, or nothing.
  Point estimate;

  /// The least and the greatest value to feed to a placeholder, as integers.
  std::optional<std::pair<int64_t, int64_t>> valueRange;
  /// A constant's elements, or a pad's fill.
  std::vector<Bits> elements;
  /// What a pad or a realize refers to, the start of a carry, or the carry of a
  /// final, or the output of a gradient.
  std::string source;
  /// The other nodes of a gradient. It may have no cotangent.
  std::string input, cotangent;
  /// For a carry, its loop and its next value. For a loop, `next` is any
  /// `until`, and `extents` has its steps.
  std::string loop, next;
  /// Whether `tile_steps` suits this loop, or `wavefront` this stage.
  bool isRegular = false;
  PadMode padMode = PadMode::Edge;
  std::vector<Definition> definitions;
  std::vector<Expr> extents;
  bool isFetched = false;

  /// A placeholder that is a variable instead, and starts as `elements`.
  bool isVariable = false;
  /// The variable that takes the value of a realize in each run.
  std::string assigned;
  /// The ops that stand for a realize and its stage, in a function on tensors.
  std::string tensorOps;

  unsigned getRank() const { return shape.size(); }
  bool isTensor() const { return kind != Kind::Pad && kind != Kind::Stage; }
};

/// The names of the dimensions of any stage or pad of this rank.
std::vector<std::string> getDimensionNames(unsigned rank);

/// Visits `expr`, then the subexpressions that it has after that visit.
void walk(Expr &expr, function_ref<void(Expr &)> visit);
void walk(Definition &definition, function_ref<void(Expr &)> visit);
void walk(Node &node, function_ref<void(Expr &)> visit);

struct Graph {
  /// Producers come first.
  std::vector<Node> nodes;
  /// Its floats are integers so small that no order of operations rounds. So
  /// even fast math can change only the sign of a zero.
  bool hasFastMath = false;
  /// Whether it is written as a function on tensors, in linalg.
  bool isFunction = false;
  /// Whether it is written as a graph that the one to run calls.
  bool isCalled = false;

  const Node &get(StringRef name) const;
  std::vector<StringRef> getFetches() const;
  /// The nodes that assign variables, which each run fetches last.
  std::vector<std::string> getAssigns() const;
  bool hasVariables() const;
  bool hasGradients() const;
  /// Whether any body has this op.
  bool has(Opcode opcode) const;
  bool isImagePipeline() const { return !nodes.front().estimate.empty(); }
  size_t countStages() const;
  void removeDeadNodes();
};

//===----------------------------------------------------------------------===//
// Trials
//===----------------------------------------------------------------------===//

struct Directive {
  /// The stage or update in whose block this stands, or nothing.
  std::string block;
  std::string keyword;
  std::string arguments;
};

/// How a program is compiled and run.
struct Settings {
  OptLevel optLevel = OptLevel::O0;
  unsigned threads = 1;
  bool checkMemory = true;
  /// Empty for the host.
  std::string cpu;
  /// The seed of the GPU simulator, if that is the target.
  std::optional<unsigned> simSeed;
  /// Whether upstream's `canonicalize` and `cse` run after each phase.
  bool canonicalize = false;
  /// Whether it is called as a shared library, on padded rows.
  bool isLibrary = false;
  /// If set, it runs in random windows, each fed only what it needs.
  std::optional<unsigned> windowSeed;
  /// If set, the program runs inside another compiler, in the form that this
  /// picks.
  std::optional<unsigned> hostSeed;
};

struct Schedule {
  std::vector<Directive> directives;
  Settings settings;
  /// If set, the automatic scheduler does the rest, with chance in its choices.
  std::optional<unsigned> autoSeed = std::nullopt;

  bool uses(StringRef keyword) const;
  /// Such a schedule must never be refused.
  bool isAllAutomatic() const { return autoSeed && directives.empty(); }
};

/// One graph, run on each set of feeds under `none` and under each schedule.
struct Trial {
  Graph graph;
  /// Smallest first.
  std::vector<Arrays> feeds;
  Settings referenceSettings;
  std::vector<Schedule> schedules;
};

} // namespace mlir::weft::fuzz

#endif // WEFT_TOOLS_FUZZ_PROGRAM_H
