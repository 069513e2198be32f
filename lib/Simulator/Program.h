//===- Program.h - Kernels as the simulator runs them -----------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_SIMULATOR_PROGRAM_H
#define WEFT_LIB_SIMULATOR_PROGRAM_H

#include "Address.h"
#include "CodeGen/Executable.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "llvm/ADT/SmallBitVector.h"

#include <array>
#include <string>
#include <variant>
#include <vector>

namespace mlir::weft::sim {

enum class AccessKind : uint8_t { Read, Write, Atomic };

/// What one op does to memory, in one or more lanes.
struct Access {
  AccessKind kind;
  unsigned lanes;
  unsigned elementBytes;
  /// What the op promises of each of its addresses.
  uint64_t alignment;
  /// Whether each lane has its own address.
  bool isScattered;
  /// The lanes that matter. Those of a load that no op looks at are surplus.
  llvm::SmallBitVector usedLanes;
  /// The bits of infinity if the elements are floats, and else 0.
  uint64_t infinity;
  /// Whether it reports a failed check, which voids the kernel's results.
  bool failsRun = false;
};

/// `ldmatrix.m8n8.x4.b16`.
struct MatrixLoad {
  bool transposes;
};

/// `mma.m16n8k16` on 16-bit floats or `mma.m16n8k32` on bytes, with sums of 32
/// bits.
struct MatrixProduct {
  std::array<NVVM::MMATypes, 2> types;
};

/// What the lanes of a warp do together.
using Collective = std::variant<NVVM::ShflKind, MatrixLoad, MatrixProduct>;

/// What a lane brings to that: the mask of its members, and the other operands
/// in the order of PTX.
struct Offer {
  uint32_t members;
  std::array<uint32_t, 10> words;
};
using Outcome = std::array<uint32_t, 4>;

/// An op that calls on the simulator. Sites are numbered from 0.
struct Site {
  Location loc;
  std::optional<Access> access = std::nullopt;
  std::optional<Collective> collective = std::nullopt;
};

/// An array in shared, local or constant memory.
struct Variable {
  Address address;
  uint64_t bytes;
  /// A constant's.
  std::vector<char> contents;
};

/// Extents or coordinates: x, y and z.
using Dim3 = std::array<uint32_t, 3>;

struct Kernel {
  std::string name;
  Location loc;
  /// Runs one thread until it waits or ends. It takes the launch's parameters
  /// and the thread's frame, and returns a `ResumePoint`.
  Executable::Function resume = nullptr;
  uint64_t frameBytes = 0;
  std::vector<uint64_t> parameterSizes = {};
  uint64_t parameterBytes = 0, sharedBytes = 0, localBytes = 0;
  /// The largest block that it was compiled for, if it says.
  std::optional<uint64_t> maxThreads = std::nullopt;
};

/// One more than the site at which a thread waits. It is 0 before the thread
/// starts and after it ends. A frame starts with one.
using ResumePoint = uint32_t;

struct Program {
  uint64_t seed = 0;
  std::vector<Kernel> kernels;
  std::vector<Site> sites;
  std::vector<Variable> variables;
  std::unique_ptr<Executable> code;
};

/// What a thread can ask about itself.
enum class Register : uint8_t {
  ThreadX,
  ThreadY,
  ThreadZ,
  BlockSizeX,
  BlockSizeY,
  BlockSizeZ,
  BlockX,
  BlockY,
  BlockZ,
  GridSizeX,
  GridSizeY,
  GridSizeZ,
  /// The words of its last `Outcome` start here.
  Outcome,
};

/// The functions that instrumented code calls. See `Launch` for what they do.
constexpr StringLiteral accessHook = "weft.sim.access";
constexpr StringLiteral assumeHook = "weft.sim.assume";
constexpr StringLiteral registerHook = "weft.sim.register";
constexpr StringLiteral offerHook = "weft.sim.offer";
constexpr StringLiteral copyHook = "weft.sim.copy";
constexpr StringLiteral commitHook = "weft.sim.commit";
constexpr StringLiteral landHook = "weft.sim.land";

} // namespace mlir::weft::sim

#endif // WEFT_LIB_SIMULATOR_PROGRAM_H
