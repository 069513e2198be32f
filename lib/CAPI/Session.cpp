//===- Session.cpp - Runs graphs ------------------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Session/Session.h"

#include "DLPack.h"
#include "Graph.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::capi;

struct WeftSession {
  explicit WeftSession(const std::shared_ptr<LoadedGraph> &loaded)
      : loaded(loaded), messages(loaded->makeMessages()),
        session(loaded->compiled,
                [this](Diagnostic &diagnostic) { messages.add(diagnostic); }) {}

  std::shared_ptr<LoadedGraph> loaded;
  Messages messages;
  Session session;
};

WeftError *weftSessionCreate(WeftGraph *graph, WeftSession **session) {
  if (!session)
    return invalidArgument("'session' is null");
  *session = graph ? new WeftSession(graph->loaded) : nullptr;
  return graph ? nullptr : invalidArgument("'graph' is null");
}

void weftSessionDestroy(WeftSession *session) { delete session; }

static_assert(int(WeftErrorWrongShape) == WEFT_WRONG_SHAPE &&
              int(WeftErrorOutOfBounds) == WEFT_OUT_OF_BOUNDS &&
              int(WeftErrorUninitialized) == WEFT_UNINITIALIZED &&
              int(WeftErrorTooLarge) == WEFT_TOO_LARGE &&
              int(WeftErrorBrokenPromise) == WEFT_BROKEN_PROMISE &&
              int(WeftErrorNoGpuDriver) == WEFT_NO_GPU_DRIVER &&
              int(WeftErrorNoGpu) == WEFT_NO_GPU &&
              int(WeftErrorUnsupportedGpu) == WEFT_UNSUPPORTED_GPU &&
              int(WeftErrorGpuOutOfMemory) == WEFT_GPU_OUT_OF_MEMORY &&
              int(WeftErrorGpuFailed) == WEFT_GPU_FAILED);

/// Why the last call failed.
static WeftErrorCode getErrorCode(const Session &session) {
  switch (*session.getLastFailure()) {
  case RunFailure::Name:
    return WeftErrorWrongName;
  case RunFailure::FeedShape:
    return WeftErrorWrongShape;
  case RunFailure::FeedElements:
    return WeftErrorWrongType;
  case RunFailure::Compilation:
    return WeftErrorCompilation;
  case RunFailure::Memory:
    return WeftErrorTooLarge;
  case RunFailure::Execution:
    return static_cast<WeftErrorCode>(session.getLastStatus());
  case RunFailure::Checkpoint:
    return WeftErrorCheckpoint;
  }
  llvm_unreachable("unknown failure");
}

/// Appends each feed to `fed`, and its value to `values`.
static WeftError *importFeeds(ArrayRef<WeftFeed> feeds,
                              SmallVectorImpl<Tensor> &values,
                              SmallVectorImpl<Feed> &fed) {
  // The values must not move once they are pointed to.
  values.reserve(feeds.size());
  for (auto [position, feed] : llvm::enumerate(feeds)) {
    if (!feed.name || !feed.value)
      return invalidArgument("'feeds[" + Twine(position) + "]." +
                             (feed.name ? "value" : "name") + "' is null");
    if (WeftError *error = importFeed(feed.name, *feed.value, values))
      return error;
    fed.push_back({feed.name, &values.back()});
  }
  return nullptr;
}

WeftError *weftSessionRun(WeftSession *session, const WeftFeed *feeds,
                          size_t numFeeds, const char *const *fetches,
                          size_t numFetches, DLManagedTensor **results) {
  if (numFetches != 0 && !results)
    return invalidArgument("'results' is null");
  std::fill_n(results, numFetches, nullptr);
  if (!session)
    return invalidArgument("'session' is null");
  if (numFeeds != 0 && !feeds)
    return invalidArgument("'feeds' is null");

  SmallVector<StringRef, 8> names;
  if (WeftError *error = importStrings(fetches, numFetches, "fetches", names))
    return error;
  SmallVector<Tensor, 8> values;
  SmallVector<Feed, 8> fed;
  if (WeftError *error = importFeeds(ArrayRef(feeds, numFeeds), values, fed))
    return error;

  FailureOr<Fetched> fetched = session->session.run(fed, names);
  if (failed(fetched))
    return session->messages.finish(getErrorCode(session->session));
  for (auto [position, tensor] : llvm::enumerate(*fetched))
    if (tensor)
      results[position] = toDLPack(std::move(*tensor));
  return session->messages.finish(WeftErrorNone);
}

static WeftError *useCheckpoint(WeftSession *session, const char *path,
                                LogicalResult (Session::*use)(StringRef)) {
  if (!session)
    return invalidArgument("'session' is null");
  if (!path)
    return invalidArgument("'path' is null");
  bool isOk = succeeded((session->session.*use)(path));
  return session->messages.finish(isOk ? WeftErrorNone
                                       : getErrorCode(session->session));
}

WeftError *weftSessionSave(WeftSession *session, const char *path) {
  return useCheckpoint(session, path, &Session::save);
}

WeftError *weftSessionRestore(WeftSession *session, const char *path) {
  return useCheckpoint(session, path, &Session::restore);
}
