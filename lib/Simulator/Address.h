//===- Address.h - Addresses on the simulated device ------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A device address is not one of this process. It spells out the object that it
// was derived from, so an access that runs off one object cannot land in
// another, and host code that follows a device pointer crashes as it would with
// a GPU.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_SIMULATOR_ADDRESS_H
#define WEFT_LIB_SIMULATOR_ADDRESS_H

#include <cstdint>

namespace mlir::weft::sim {

enum class Space : uint8_t { Host, Global, Shared, Local, Constant };

/// From the top: 4 bits of space, 20 of object and 40 of position.
struct Address {
  static constexpr unsigned positionBits = 40, objectBits = 20;
  static constexpr uint32_t maxObjects = 1U << objectBits;

  /// Where an object starts: in the middle of its range, and aligned no better
  /// than was asked for.
  static Address ofObject(Space space, uint32_t object, uint64_t alignment) {
    uint64_t name = static_cast<uint64_t>(space) << objectBits | object;
    return {(name << positionBits | uint64_t{1} << (positionBits - 1)) +
            alignment};
  }

  Space getSpace() const {
    return static_cast<Space>(bits >> (positionBits + objectBits));
  }
  uint32_t getObject() const { return (bits >> positionBits) % maxObjects; }
  uint64_t getAlignment() const { return bits & (~bits + 1); }

  uint64_t bits;
};

} // namespace mlir::weft::sim

#endif // WEFT_LIB_SIMULATOR_ADDRESS_H
