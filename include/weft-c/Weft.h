//===- Weft.h - Compile and run graphs from C ---------------------*- C -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The interface of libWeftC.so. It needs none of MLIR's headers.
//
// A function that can fail returns null for success, or else an error that the
// caller destroys. It then sets its results to null. Strings end in a zero
// byte.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_WEFT_C_WEFT_H
#define WEFT_WEFT_C_WEFT_H

#include "Host.h"
#include "Types.h"

#include <dlpack/dlpack.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// The `DLDataType` code of `i1`, with 8 bits. It is `kDLBool`, which DLPack
/// lacks before version 0.8.
#define WEFT_DL_BOOL 6

/// Such as "1.2.3".
const char *weftGetVersion(void);

//===----------------------------------------------------------------------===//
// Errors
//===----------------------------------------------------------------------===//

typedef struct WeftError WeftError;

/// The numbers never change, and those below 16 are also the statuses of
/// compiled code.
typedef enum WeftErrorCode {
  WeftErrorNone = 0,
  /// A feed's or an output's shape does not fit its node, or the other feeds.
  WeftErrorWrongShape = 1,
  WeftErrorOutOfBounds = 2,
  /// A variable is used before it is set.
  WeftErrorUninitialized = 3,
  /// A size overflows, or an allocation failed.
  WeftErrorTooLarge = 4,
  /// A size breaks a promise of the schedule.
  WeftErrorBrokenPromise = 5,
  /// NVIDIA's driver cannot be loaded.
  WeftErrorNoGpuDriver = 8,
  WeftErrorNoGpu = 9,
  /// The GPU or its driver is too old for the kernels.
  WeftErrorUnsupportedGpu = 10,
  WeftErrorGpuOutOfMemory = 11,
  /// A kernel or another call of the driver failed.
  WeftErrorGpuFailed = 12,
  /// See `weftSessionInterrupt`.
  WeftErrorInterrupted = 13,
  /// The condition of a `graph.assert` is false.
  WeftErrorAssertionFailed = 14,
  /// The function of an extern stage has not returned 0.
  WeftErrorExternFailed = 15,
  /// A pointer is null, the options or a `DLTensor` are malformed, or a tensor
  /// is on a device that the run cannot use.
  WeftErrorInvalidArgument = 16,
  /// The program cannot be read, does not verify, or lacks the graph.
  WeftErrorInvalidProgram = 17,
  /// A name is no node's that can be fed or fetched, or is fed twice.
  WeftErrorWrongName = 18,
  /// A feed's elements do not convert to its node's, or an output has others.
  WeftErrorWrongType = 19,
  /// The compiler refused the run: a feed is missing, say, or the schedule is
  /// illegal.
  WeftErrorCompilation = 20,
  /// A checkpoint cannot be read or written, or does not fit the graph.
  WeftErrorCheckpoint = 21,
  /// The option `compilesOnRequest` is set, and the run lacks its code.
  WeftErrorNotCompiled = 22,
} WeftErrorCode;

/// `WeftErrorNone` for null.
WeftErrorCode weftErrorGetCode(const WeftError *error);

/// A line `FILE:LINE:COLUMN: error: TEXT`, then more such lines for its notes.
/// It lives as long as the error, and is empty for null.
const char *weftErrorGetMessage(const WeftError *error);

/// Accepts null, as all `Destroy` functions do.
void weftErrorDestroy(WeftError *error);

//===----------------------------------------------------------------------===//
// Options
//===----------------------------------------------------------------------===//

typedef enum WeftOptLevel {
  WeftOptLevelDefault = 0,
  WeftOptLevel0 = 1,
  WeftOptLevel1 = 2,
  WeftOptLevel2 = 3,
} WeftOptLevel;

typedef enum WeftSeverity {
  WeftSeverityRemark = 0,
  WeftSeverityWarning = 1,
} WeftSeverity;

/// Called on the thread whose call gave the message, just before that call
/// returns, and with no lock held. The message is spelled like an error's.
typedef void (*WeftMessageCallback)(WeftSeverity severity, const char *message,
                                    void *userData);

/// The function that `graph.extern` calls by a name.
typedef struct WeftExtern {
  const char *name;
  weft_extern *function;
} WeftExtern;

/// Zero is each field's default. Later versions add fields only at the end.
typedef struct WeftOptions {
  /// Must be `sizeof(WeftOptions)`.
  size_t size;
  /// Picks one of several graphs.
  const char *graph;
  /// A schedule's name, "none" or "auto". By default the graph's first
  /// schedule, else "auto".
  const char *schedule;
  /// LLVM's name for a processor whose code runs here. By default the host.
  const char *cpu;
  /// For each run, up to 1024. By default `OMP_NUM_THREADS`.
  uint32_t threads;
  /// A `WeftOptLevel`.
  uint32_t optLevel;
  /// Keeps the order and the roundings of imported reductions.
  bool strict;
  /// Describes the loop nest in remarks.
  bool explain;
  /// Receives remarks and warnings, which are otherwise dropped.
  WeftMessageCallback onMessage;
  void *userData;
  /// "cpu", "cuda" or "gpu-sim". By default "cpu".
  const char *target;
  /// The oldest GPU to run on, such as "sm_80". The default suits those at
  /// hand.
  const char *chip;
  /// Replaces Weft's threads or its memory. It is copied.
  const weft_host *host;
  /// Samples where the time goes, for `weftSessionGetStage`.
  bool profile;
  /// Lets a run fail rather than compile, so that the host chooses the thread
  /// and the time for `weftGraphCompileFor`.
  bool compilesOnRequest;
  /// The list is copied.
  const WeftExtern *externs;
  size_t numExterns;
} WeftOptions;

//===----------------------------------------------------------------------===//
// Graphs
//===----------------------------------------------------------------------===//

/// A graph and the code compiled from it. It is thread-safe.
typedef struct WeftGraph WeftGraph;

/// Loads files that form one program, as `weft-run` does. The options, which
/// may be null, are copied.
WeftError *weftGraphCreateFromFiles(const char *const *paths, size_t numPaths,
                                    const WeftOptions *options,
                                    WeftGraph **graph);

/// Loads the bytes of one file, which are copied. They are a TensorFlow graph
/// if `name` ends in ".pb", ".pbtxt" or ".meta", and else MLIR. Messages call
/// them `name`, or "<buffer>" if that is null.
WeftError *weftGraphCreateFromBuffer(const void *data, size_t size,
                                     const char *name,
                                     const WeftOptions *options,
                                     WeftGraph **graph);

/// The graph's sessions stay usable.
void weftGraphDestroy(WeftGraph *graph);

typedef enum WeftNodeKind {
  /// Must be fed to a run that needs it.
  WeftNodePlaceholder = 0,
  WeftNodeVariable = 1,
  WeftNodeOtherTensor = 2,
  /// A group or an initializer. It has no value, and cannot be fed.
  WeftNodeAction = 3,
} WeftNodeKind;

/// A node that can be fetched. Later versions add fields only at the end.
typedef struct WeftNode {
  const char *name;
  WeftNodeKind kind;
  /// The rest is zero for an action. The type is zero too for a TensorFlow node
  /// that Weft cannot run.
  DLDataType dtype;
  /// It is -1, and `shape` is null, if each run decides the rank.
  int32_t ndim;
  /// An extent that each run decides is -1.
  const int64_t *shape;
  /// Whether an entry fetches it, or nothing uses it.
  bool isOutput;
} WeftNode;

/// Zero for null.
size_t weftGraphGetNumNodes(const WeftGraph *graph);

/// The nodes are in the graph's order, and live as long as the handle. Returns
/// null past the last.
const WeftNode *weftGraphGetNode(const WeftGraph *graph, size_t position);

/// A `graph.entry`, or a signature of a TensorFlow model. Later versions add
/// fields only at the end.
typedef struct WeftEntry {
  const char *name;
  /// None, if the entry takes the placeholders that it needs.
  const char *const *feeds;
  size_t numFeeds;
  const char *const *fetches;
  size_t numFetches;
  /// Whether it is the only entry, or the one that the model prefers.
  bool isDefault;
} WeftEntry;

/// The entries live as long as the handle. Returns null past the last.
const WeftEntry *weftGraphGetEntry(const WeftGraph *graph, size_t position);

/// Compiles the run that feeds and fetches these nodes, which otherwise happens
/// when any session first runs it. A TensorFlow graph is compiled for the
/// shapes that it is fed, so here its feeds must have static shapes and decide
/// none.
WeftError *weftGraphCompile(WeftGraph *graph, const char *const *feeds,
                            size_t numFeeds, const char *const *fetches,
                            size_t numFetches);

typedef struct WeftFeed {
  const char *name;
  /// It is only read, and only during the run. In the CPU's memory it has any
  /// strides, and elements of the same kind as the node's are converted. On a
  /// GPU it has the node's elements and an innermost stride of 1, and is used
  /// in place.
  const DLTensor *value;
} WeftFeed;

/// Compiles what a run with these feeds needs, as that run would.
WeftError *weftGraphCompileFor(WeftGraph *graph, const WeftFeed *feeds,
                               size_t numFeeds, const char *const *fetches,
                               size_t numFetches);

/// Whether any run that has been compiled has a loop, and so may never end.
bool weftGraphHasLoops(const WeftGraph *graph);

//===----------------------------------------------------------------------===//
// Sessions
//===----------------------------------------------------------------------===//

/// Runs a graph, and keeps its variables. It serves one thread at a time.
typedef struct WeftSession WeftSession;

WeftError *weftSessionCreate(WeftGraph *graph, WeftSession **session);

void weftSessionDestroy(WeftSession *session);

/// Later runs work on that GPU and in that stream, leave their results there,
/// and may return before their kernels have finished. Null ends that. A run
/// then uses the GPU of its tensors, or the first, and waits for its default
/// stream.
void weftSessionSetStream(WeftSession *session, const weft_stream *stream);

/// Evaluates `fetches`, and sets one of `results` for each: null for an action,
/// or else a dense tensor, which lives until its `deleter` is called. If a feed
/// is on a GPU, so are the results; when one is deleted, only work in the run's
/// stream may still be using it. A run that fails changes no variable.
WeftError *weftSessionRun(WeftSession *session, const WeftFeed *feeds,
                          size_t numFeeds, const char *const *fetches,
                          size_t numFetches, DLManagedTensor **results);

/// The same, but a fetch whose entry in `outputs` is not null is written there,
/// and its result is null. An output has its fetch's type and shape, and the
/// strides that a feed may have, and may overlap feeds. A run that fails may
/// have written to it.
WeftError *weftSessionRunInto(WeftSession *session, const WeftFeed *feeds,
                              size_t numFeeds, const char *const *fetches,
                              size_t numFetches, const DLTensor *const *outputs,
                              DLManagedTensor **results);

/// A feed of a run with windows.
typedef struct WeftPart {
  const char *name;
  /// As in `WeftFeed`.
  const DLTensor *value;
  /// The coordinates of its first element, and the extents of the whole tensor.
  /// Null stands for zeros, and for the value's own.
  const int64_t *origin, *whole;
} WeftPart;

/// A fetch of such a run.
typedef struct WeftWindow {
  const char *name;
  /// The box to compute. Without a `shape`, that is the whole, and the rank
  /// does not matter.
  int32_t ndim;
  const int64_t *origin, *shape;
} WeftWindow;

/// Like `weftSessionRunInto`, but for boxes of the fetches, and from parts of
/// the feeds. One compilation serves all of them. `outputs` may be null.
WeftError *weftSessionRunWindows(WeftSession *session, const WeftPart *feeds,
                                 size_t numFeeds, const WeftWindow *fetches,
                                 size_t numFetches,
                                 const DLTensor *const *outputs,
                                 DLManagedTensor **results);

/// Finds what such a run needs, from the feeds' types and whole extents. Only
/// scalars need data. Sets `needs[i]` to the box of feed `i`, and `shapes[i]`
/// to the whole of fetch `i`. Either list may be null. What they point to lives
/// until the next call on the session.
WeftError *weftSessionQuery(WeftSession *session, const WeftPart *feeds,
                            size_t numFeeds, const WeftWindow *fetches,
                            size_t numFetches, WeftWindow *needs,
                            WeftWindow *shapes);

/// Like `weftGraphCompileFor`, for those two.
WeftError *weftGraphCompileForWindows(WeftGraph *graph, const WeftPart *feeds,
                                      size_t numFeeds,
                                      const WeftWindow *fetches,
                                      size_t numFetches);

/// Ends the loops of the session's current run, which then fails. Any thread
/// may call this, and so may a signal handler. Without a run it has no effect.
void weftSessionInterrupt(WeftSession *session);

/// The cost of a stage or an update, in all successful runs of a session.
typedef struct WeftStage {
  const char *name;
  /// Summed over threads. A fused group's time goes to its first member.
  double seconds;
  /// The points that it computed, and those that it would have at root.
  int64_t points, pointsAtRoot;
  /// Of its largest storage.
  int64_t bytes;
} WeftStage;

/// Needs the option `profile`. Returns null past the last stage. The result
/// lives until the next call on the session.
const WeftStage *weftSessionGetStage(WeftSession *session, size_t position);

/// Writes all variables to a safetensors file. Whatever happens, the file holds
/// either its old or its new contents.
WeftError *weftSessionSave(WeftSession *session, const char *path);

/// Sets all variables from such a file or, if it fails, none.
WeftError *weftSessionRestore(WeftSession *session, const char *path);

//===----------------------------------------------------------------------===//
// GPUs
//===----------------------------------------------------------------------===//

/// The device of tensors in the memory of "gpu-sim", which nothing else can
/// read.
#define WEFT_DL_SIMULATOR kDLExtDev

/// Waits for all work of a GPU, in any stream.
WeftError *weftDeviceWait(DLDevice device);

/// Sets `copy` to a dense copy of `tensor` on the CPU or a GPU, though not from
/// one GPU to another. It waits as `weftDeviceWait` does, and then for the
/// copy. That is like a result of a run in `stream`, which may be null.
WeftError *weftTensorCopy(const DLTensor *tensor, DLDevice device, void *stream,
                          DLManagedTensor **copy);

#ifdef __cplusplus
}
#endif

#endif // WEFT_WEFT_C_WEFT_H
