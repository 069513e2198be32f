//===- GraphSource.h - Where runs are compiled from -------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_SESSION_GRAPHSOURCE_H
#define WEFT_LIB_SESSION_GRAPHSOURCE_H

#include "Session/Endpoint.h"
#include "mlir/IR/BuiltinOps.h"

#include <memory>
#include <vector>

namespace mlir::weft {

struct Program;

/// A graph in one of the forms that a program can hold. All methods use the
/// context, and report their errors there.
class GraphSource {
public:
  struct Variable {
    StringRef name;
    RankedTensorType type;
    Location loc;
    /// Whether the importer added it.
    bool isHidden = false;
    /// Its bytes in a new session. They live as long as the source.
    std::optional<StringRef> preset = std::nullopt;
  };

  /// One run to compile.
  struct Request {
    ArrayRef<Endpoint> feeds, fetches;
    /// For each feed its value, or null if it has none yet. It may have no
    /// data.
    ArrayRef<const Tensor *> values;
    /// As in `SessionOptions`.
    StringRef schedule;
    bool windows = false;
  };

  /// What a module takes for granted about one feed.
  enum class Dependence : uint8_t {
    None,
    /// Any shape will do, but the schedule suits those of about this size.
    Size,
    /// Likewise, but the last extent must be this one.
    Channels,
    Shape,
    Value,
  };

  struct Module {
    /// One graph with one entry, and its schedules. Null after an error.
    OwningOpRef<ModuleOp> op;
    SmallVector<Dependence> dependences;
  };

  /// These copy what they need. They return null after reporting an error.
  static std::unique_ptr<GraphSource> fromModule(ModuleOp program,
                                                 StringRef graph);
  static std::unique_ptr<GraphSource> fromTensorFlow(const Program &program,
                                                     StringRef graph);
  virtual ~GraphSource() = default;

  virtual StringRef getName() const = 0;
  virtual Location getLoc() const = 0;

  /// In the graph's order.
  virtual std::vector<Endpoint> getEndpoints() const = 0;
  virtual std::vector<DeclaredEntry> getEntries() const = 0;

  /// Every module declares just these, in this order.
  virtual std::vector<Variable> getVariables() const = 0;

  virtual bool hasNode(StringRef name) const = 0;
  virtual FailureOr<Endpoint> findFeed(StringRef name) const = 0;
  virtual FailureOr<Endpoint> findFetch(StringRef name) const = 0;

  virtual Module buildModule(const Request &request) const = 0;
};

} // namespace mlir::weft

#endif // WEFT_LIB_SESSION_GRAPHSOURCE_H
