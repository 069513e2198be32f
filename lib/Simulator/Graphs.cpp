//===- Graphs.cpp - CUDA graphs of kernels --------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver.h"

#include "Simulator/Simulator.h"

using namespace mlir::weft;
using namespace mlir::weft::sim;

namespace {
/// Like the driver's, it holds a copy of the parameters.
struct Node {
  explicit Node(const WeftCuKernelNode &given) : kernel(given) {
    for (auto [position, bytes] : llvm::enumerate(
             static_cast<Function *>(given.function)->kernel->parameterSizes)) {
      const char *value = static_cast<const char *>(given.parameters[position]);
      values.emplace_back(value, value + bytes);
    }
  }

  WeftCuResult launch(void *stream) {
    auto addresses = llvm::map_to_vector(
        values, [](std::string &value) -> void * { return value.data(); });
    auto &[function, grid, block, sharedBytes, parameters, extra] = kernel;
    return getDriver().launchKernel(function, grid[0], grid[1], grid[2],
                                    block[0], block[1], block[2], sharedBytes,
                                    stream, addresses.data(), extra);
  }

  WeftCuKernelNode kernel;
  std::vector<std::string> values;
};

/// Only a chain. The handle of a node is its number, from 1.
using Graph = std::vector<Node>;
} // namespace

static WeftCuResult addNode(void **node, void *handle,
                            void *const *dependencies, size_t numDependencies,
                            const WeftCuKernelNode *kernel) {
  Graph &graph = *static_cast<Graph *>(handle);
  if (numDependencies != (graph.empty() ? 0 : 1) ||
      (numDependencies &&
       reinterpret_cast<size_t>(*dependencies) != graph.size()))
    return WeftCuInvalidValue;
  graph.emplace_back(*kernel);
  *node = reinterpret_cast<void *>(graph.size());
  return WeftCuSuccess;
}

void sim::addGraphs(WeftCudaDriver &driver) {
  driver.graphCreate = [](void **graph, unsigned) -> WeftCuResult {
    *graph = new Graph;
    return WeftCuSuccess;
  };
  driver.graphDestroy =
      driver.graphExecDestroy = [](void *graph) -> WeftCuResult {
    delete static_cast<Graph *>(graph);
    return WeftCuSuccess;
  };
  driver.graphAddKernelNode = addNode;
  driver.graphInstantiate = [](void **instance, void *graph, void **, char *,
                               size_t) -> WeftCuResult {
    *instance = new Graph(*static_cast<Graph *>(graph));
    return WeftCuSuccess;
  };
  driver.graphExecSetKernelNode =
      [](void *instance, void *node,
         const WeftCuKernelNode *kernel) -> WeftCuResult {
    (*static_cast<Graph *>(instance))[reinterpret_cast<size_t>(node) - 1] =
        Node(*kernel);
    return WeftCuSuccess;
  };
  driver.graphLaunch = [](void *instance, void *stream) -> WeftCuResult {
    for (Node &node : *static_cast<Graph *>(instance))
      if (WeftCuResult result = node.launch(stream))
        return result;
    return WeftCuSuccess;
  };
}
