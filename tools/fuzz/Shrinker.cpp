//===- Shrinker.cpp - Makes a failing trial small -------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each kind of simplification is a function that goes through its candidates
// and applies the chosen one. Candidates may well be invalid programs: those do
// not show the fault, and so are dropped.
//
//===----------------------------------------------------------------------===//

#include "Shrinker.h"

#include "llvm/ADT/STLExtras.h"

namespace mlir::weft::fuzz {

namespace {
/// Counts down to the candidate that is to be applied.
class Choice {
public:
  explicit Choice(int64_t index) : remaining(index) {}
  bool isNext() { return remaining-- == 0; }
  bool isMade() const { return remaining < 0; }

private:
  int64_t remaining;
};
} // namespace

//===----------------------------------------------------------------------===//
// Feeds and schedules
//===----------------------------------------------------------------------===//

static void keepOneSetOfFeeds(Trial &trial, Choice &choice) {
  for (size_t i = 0; i < trial.feeds.size() && trial.feeds.size() > 1; ++i)
    if (choice.isNext())
      trial.feeds = {trial.feeds[i]};
}

static void crop(Array &array, size_t dim, int64_t extent) {
  Array cropped = {array.shape, {}};
  cropped.shape[dim] = extent;
  for (int64_t i = 0; i < countElements(cropped.shape); ++i)
    cropped.elements.push_back(
        array.elements[linearize(delinearize(i, cropped.shape), array.shape)]);
  array = cropped;
}

static void cropFeeds(Trial &trial, Choice &choice) {
  for (auto &[name, array] : trial.feeds.back()) {
    for (auto [dim, declared] : llvm::enumerate(trial.graph.get(name).shape)) {
      int64_t extent = array.shape[dim];
      for (int64_t smaller : std::set<int64_t>{1, extent / 2, extent - 1})
        if (declared == dynamicExtent && smaller > 0 && smaller < extent &&
            choice.isNext())
          crop(array, dim, smaller);
    }
  }
}

static void dropBlock(Trial &trial, Choice &choice) {
  for (Schedule &schedule : trial.schedules) {
    std::set<std::string> blocks;
    for (const Directive &directive : schedule.directives)
      blocks.insert(directive.block);
    for (const std::string &block : blocks)
      if (choice.isNext())
        llvm::erase_if(schedule.directives, [&](const Directive &directive) {
          return directive.block == block;
        });
  }
}

static void simplifyDirective(Trial &trial, Choice &choice) {
  for (Schedule &schedule : trial.schedules) {
    std::vector<Directive> &directives = schedule.directives;
    // Later directives depend on earlier ones, so they go first.
    for (auto i = static_cast<ptrdiff_t>(directives.size());
         i-- > 0 && !choice.isMade();) {
      Directive &directive = directives[i];
      if (choice.isNext())
        directives.erase(directives.begin() + i);
      else if (directive.keyword == "compute_at" && choice.isNext())
        directive = {directive.block, "compute_root", ""};
      else if (directive.keyword == "store_at" && choice.isNext())
        directive = {directive.block, "store_root", ""};
    }
    if (schedule.settings.threads > 1 && choice.isNext())
      schedule.settings.threads = 1;
    for (bool *flag :
         {&schedule.settings.canonicalize, &schedule.settings.isLibrary})
      if (*flag && choice.isNext())
        *flag = false;
  }
}

//===----------------------------------------------------------------------===//
// Graphs
//===----------------------------------------------------------------------===//

static void dropOutputOrUpdate(Trial &trial, Choice &choice) {
  bool hasSeveralFetches = trial.graph.getFetches().size() > 1;
  for (Node &node : trial.graph.nodes) {
    if (node.isFetched && hasSeveralFetches && choice.isNext())
      node.isFetched = false;
    if (!node.assigned.empty() && choice.isNext())
      node.assigned.clear();
    for (auto i = static_cast<ptrdiff_t>(node.definitions.size()); i-- > 1;)
      if (choice.isNext())
        node.definitions.erase(node.definitions.begin() + i);
  }
}

/// Realizes an earlier stage instead, which cuts off all that follows it.
static void fetchEarlierStage(Trial &trial, Choice &choice) {
  for (Node &realize : trial.graph.nodes) {
    for (const Node &stage : trial.graph.nodes) {
      if (!realize.isFetched || realize.kind != Node::Kind::Realize ||
          stage.name == realize.source)
        break;
      if (stage.kind != Node::Kind::Stage || stage.types.size() > 1 ||
          stage.getRank() != realize.getRank() || realize.isVariable ||
          !realize.assigned.empty() || !choice.isNext())
        continue;
      realize.source = stage.name;
      realize.types = stage.types;
      realize.isUnsigned = false;
      return;
    }
  }
}

/// Finds the nearest subexpressions that have the type `type`.
static void collectReplacements(const Expr &expr, ScalarType type,
                                std::vector<Expr> &found) {
  for (const Expr &operand : expr.operands) {
    if (operand.type == type && !operand.isConstant())
      found.push_back(operand);
    else if (operand.opcode != Opcode::Read)
      collectReplacements(operand, type, found);
  }
}

static void simplifyExpr(Trial &trial, Choice &choice) {
  for (Node &node : llvm::reverse(trial.graph.nodes)) {
    for (Definition &definition : node.definitions)
      if (definition.condition && choice.isNext())
        definition.condition.reset();

    walk(node, [&](Expr &expr) {
      if (choice.isMade() || expr.isConstant() ||
          expr.opcode == Opcode::Variable)
        return;
      std::vector<Expr> replacements = {makeConstant(
          expr.type, isFloat(expr.type) ? fromDouble(expr.type, 1) : 1)};
      if (expr.opcode != Opcode::Read)
        collectReplacements(expr, expr.type, replacements);
      // Skip a stage, by reading an earlier node of the same form.
      for (const Node &earlier : trial.graph.nodes) {
        if (expr.opcode != Opcode::Read || earlier.name == expr.name)
          break;
        if (earlier.getRank() == expr.operands.size() &&
            earlier.types[0] == expr.type)
          replacements.push_back(
              {Opcode::Read, expr.type, expr.operands, earlier.name});
      }
      for (const Expr &replacement : replacements)
        if (choice.isNext())
          expr = replacement;
    });
  }
}

/// Removes what an edit has left without a purpose.
static void tidy(Trial &trial) {
  trial.graph.removeDeadNodes();
  std::set<std::string> live = {""};
  for (const Node &node : trial.graph.nodes) {
    live.insert(node.name);
    for (const Definition &definition : node.definitions)
      live.insert(definition.name);
  }
  for (Arrays &feeds : trial.feeds)
    for (auto feed = feeds.begin(); feed != feeds.end();)
      feed = live.count(feed->first) ? std::next(feed) : feeds.erase(feed);

  // A block is for a node, or for a stage that an earlier directive creates.
  for (Schedule &schedule : trial.schedules) {
    std::vector<Directive> kept;
    for (const Directive &directive : schedule.directives) {
      if (!live.count(directive.block))
        continue;
      kept.push_back(directive);
      std::string created = StringRef(directive.arguments)
                                .split(" as @")
                                .second.split('(')
                                .first.str();
      live.insert({created, created + "_update"});
    }
    schedule.directives = kept;
  }
}

//===----------------------------------------------------------------------===//
// The search
//===----------------------------------------------------------------------===//

static bool isSameFault(const Verdict &found, const Verdict &original) {
  // The values in a wrong result change with every edit.
  return found.outcome == original.outcome &&
         (found.outcome == Outcome::WrongResult ||
          found.getGist() == original.getGist());
}

Finding shrink(Runner &runner, Finding finding, std::chrono::seconds limit) {
  using Clock = std::chrono::steady_clock;
  Clock::time_point deadline = Clock::now() + limit;
  for (bool hasShrunk = true; hasShrunk;) {
    hasShrunk = false;
    for (auto simplify :
         {keepOneSetOfFeeds, dropBlock, dropOutputOrUpdate, fetchEarlierStage,
          simplifyDirective, simplifyExpr, cropFeeds}) {
      // Other edits would leave a function's text as it is, or let sums round.
      const Graph &graph = finding.trial.graph;
      bool editsGraph = llvm::is_contained(
          {dropOutputOrUpdate, fetchEarlierStage, simplifyExpr}, simplify);
      if ((graph.isFunction && editsGraph) ||
          (graph.hasFastMath && simplify == simplifyExpr))
        continue;
      for (int64_t index = 0; Clock::now() < deadline;) {
        Trial candidate = finding.trial;
        Choice choice(index);
        simplify(candidate, choice);
        if (!choice.isMade())
          break;
        tidy(candidate);
        std::vector<Verdict> verdicts = runner.run(candidate);
        if (verdicts.size() <= candidate.schedules.size() ||
            !isSameFault(verdicts.back(), finding.verdict)) {
          ++index;
          continue;
        }
        finding = {std::move(candidate), verdicts.back()};
        hasShrunk = true;
      }
    }
  }
  return finding;
}

} // namespace mlir::weft::fuzz
