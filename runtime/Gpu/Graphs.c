//===- Graphs.c - Replaying launches as CUDA graphs -----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The host's code runs each time, so a graph never stands for stale sizes or
// addresses. The pool hands out the same blocks again, and so few nodes change.
//
//===----------------------------------------------------------------------===//

#include "Internal.h"

#include <stdlib.h>
#include <string.h>

/// Fewer launches cost less one by one.
enum { MinLaunches = 4 };
enum { MaxGraphs = 32 };

struct WeftGpuGraph {
  /// What `instance` would run.
  WeftGpuBatch batch;
  /// Null until the batch comes a second time.
  void *graph, *instance;
  WeftGpuGraph *next;
  void *nodes[];
};

static bool check(WeftCuResult result) {
  return weftGpuCheck(result, "cannot launch a graph of kernels");
}

static bool haveSameKernels(const WeftGpuBatch *a, const WeftGpuBatch *b) {
  if (a->size != b->size)
    return false;
  for (size_t at = 0; at < a->size; at += getLaunchBytes(getLaunch(a, at)))
    if (getLaunch(a, at)->kernel != getLaunch(b, at)->kernel)
      return false;
  return true;
}

void weftGpuDestroyGraphs(WeftGpuGraph *graphs) {
  const WeftCudaDriver *driver = weftGpuRun.device->driver;
  while (graphs) {
    WeftGpuGraph *graph = graphs;
    graphs = graph->next;
    // The driver lets a running instance end.
    if (graph->instance)
      check(driver->graphExecDestroy(graph->instance));
    if (graph->graph)
      check(driver->graphDestroy(graph->graph));
    free(graph);
  }
}

/// Only notes the batch, since many never come again.
static WeftGpuGraph *create(const WeftGpuBatch *batch) {
  WeftGpuGraph *graph =
      calloc(1, sizeof(*graph) + batch->count * sizeof(void *) + batch->size);
  if (graph) {
    graph->batch = *batch;
    graph->batch.bytes = memcpy((void *)(graph->nodes + batch->count),
                                batch->bytes, batch->size);
  }
  return graph;
}

/// Makes `graph` run `batch`: as a chain of new nodes, or by changing those
/// whose addresses or sizes differ.
static bool prepare(WeftGpuGraph *graph, const WeftGpuBatch *batch) {
  const WeftCudaDriver *driver = weftGpuRun.device->driver;
  void *addresses[WeftGpuMaxParameters], *created = NULL;
  if (!graph->graph) {
    if (!check(driver->graphCreate(&created, 0)))
      return false;
    graph->graph = created;
  }
  void **node = graph->nodes;
  for (size_t at = 0, bytes = 0; at < batch->size; at += bytes, ++node) {
    const WeftGpuLaunch *launch = getLaunch(batch, at);
    bytes = getLaunchBytes(launch);
    if (graph->instance && memcmp(graph->batch.bytes + at, launch, bytes) == 0)
      continue;
    WeftCuKernelNode kernel = weftGpuDescribe(launch, addresses);
    if (!check(graph->instance ? driver->graphExecSetKernelNode(graph->instance,
                                                                *node, &kernel)
                               : driver->graphAddKernelNode(
                                     node, graph->graph, at ? node - 1 : NULL,
                                     at != 0, &kernel)))
      return false;
    memcpy(graph->batch.bytes + at, launch, bytes);
  }
  if (!graph->instance) {
    if (!check(driver->graphInstantiate(&created, graph->graph, NULL, NULL, 0)))
      return false;
    graph->instance = created;
  }
  return true;
}

/// Takes the graph with these kernels off the list. If there is none, it makes
/// room for one.
static WeftGpuGraph *take(WeftGpuGraph **link, const WeftGpuBatch *batch) {
  for (int count = 1; *link; link = &(*link)->next, ++count) {
    WeftGpuGraph *graph = *link;
    bool fits = haveSameKernels(&graph->batch, batch);
    if (!fits && count < MaxGraphs)
      continue;
    *link = graph->next;
    graph->next = NULL;
    if (fits)
      return graph;
    weftGpuDestroyGraphs(graph);
    break;
  }
  return NULL;
}

bool weftGpuReplay(const WeftGpuBatch *batch) {
  if (batch->count < MinLaunches)
    return false;
  WeftGpuRun *run = &weftGpuRun;
  weftGpuLock();
  WeftGpuGraph *graph = take(&run->loaded->graphs, batch);
  bool isKnown = graph;
  if (!isKnown) {
    graph = create(batch);
  } else if (!prepare(graph, batch) ||
             !check(run->device->driver->graphLaunch(graph->instance,
                                                     run->settings.stream))) {
    weftGpuDestroyGraphs(graph);
    graph = NULL;
  }
  if (graph) {
    graph->next = run->loaded->graphs;
    run->loaded->graphs = graph;
  }
  weftGpuUnlock();
  return isKnown;
}
