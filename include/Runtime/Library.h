//===- Library.h - The tables behind a library's functions --------*- C -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The compiler writes the tables as LLVM constants, so each field is one word.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_LIBRARY_H
#define WEFT_RUNTIME_LIBRARY_H

#include "Runtime/Runtime.h"

/// Where a machine lists its extensions: on x86 in the results of `cpuid` and,
/// for the registers that the system saves, `xgetbv`; on AArch64 in Linux's
/// auxiliary vector.
typedef enum {
  WeftLeaf1C,
  WeftLeaf7B,
  WeftLeaf7C,
  WeftLeaf7D,
  WeftLeaf7Sub1A,
  WeftLeaf7Sub1D,
  WeftExtendedC,
  WeftHasAvx10Version2,
  WeftSavedRegisters,
  WeftHwcap,
  WeftHwcap2,
  WeftNumSources
} WeftSource;

/// The code for one processor.
typedef struct {
  const char *name;
  /// The bits that must be set in each source.
  uint64_t needs[WeftNumSources];
  /// The message of each check. `%d` stands for a number, and `%%` for `%`.
  const char *const *failures;
} WeftVariant;

typedef struct {
  /// The best comes first.
  const WeftVariant *variants;
  int64_t numVariants;
} WeftVariants;

/// What a library for a GPU takes from Runtime/Gpu.h.
typedef struct {
  const char *(*getMessage)(void);
  int32_t (*readBack)(void *value, int64_t bytes);
  void (*forget)(void *value);
} WeftGpuHooks;

typedef struct {
  /// Such as "the feed 'x'".
  const char *label;
  int64_t type, rank;
} WeftParameter;

typedef struct {
  const char *name;
  WeftParameter value;
  const int64_t *shape;
  int64_t offset;
} WeftVariable;

typedef struct {
  const char *name;
  const WeftVariants *variants;
  /// Null on a CPU.
  const WeftGpuHooks *gpu;
  const WeftVariable *variables;
  int64_t numVariables, stateBytes;
} WeftGraphTable;

typedef struct {
  const WeftGraphTable *graph;
  /// The feeds, and then the outputs.
  const WeftParameter *tensors;
  int64_t numFeeds, numOutputs;
  /// These take the addresses of memref descriptors, and return a status.
  int64_t (*run)(void *const *descriptors);
  int64_t (*findShapes)(void *const *descriptors);
} WeftEntryTable;

/// The position of the first variant that can run here, or else their number.
int64_t weftChooseVariant(const WeftVariants *variants);

// Each function of the C interface passes its table and its arguments to one of
// these.

weft_status weftRunEntry(const WeftEntryTable *entry, void *const *arguments);
weft_status weftFindShapes(const WeftEntryTable *entry, void *const *arguments);
weft_status weftRunWindows(const WeftEntryTable *entry, void *const *arguments);
weft_status weftFindWholeShapes(const WeftEntryTable *entry,
                                void *const *arguments);
weft_status weftFindNeeds(const WeftEntryTable *entry, void *const *arguments);
const char *weftGetCpu(const WeftGraphTable *graph, void *const *arguments);
void weftSetHost(const WeftGraphTable *graph, void *const *arguments);
void *weftCreateState(const WeftGraphTable *graph, void *const *arguments);
void *weftCreatePresetState(const WeftEntryTable *entry,
                            void *const *arguments);
void weftDestroyState(const WeftGraphTable *graph, void *const *arguments);
weft_status weftGetVariable(const WeftGraphTable *graph,
                            void *const *arguments);
weft_status weftSetVariable(const WeftGraphTable *graph,
                            void *const *arguments);
void weftGpuTimeKernels(const WeftGraphTable *graph, void *const *arguments);
void weftGpuUseStream(const WeftGraphTable *graph, void *const *arguments);

#endif // WEFT_RUNTIME_LIBRARY_H
