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
  WeftStage stage{};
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
              int(WeftErrorGpuFailed) == WEFT_GPU_FAILED &&
              int(WeftErrorInterrupted) == WEFT_INTERRUPTED);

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
  case RunFailure::NotCompiled:
    return WeftErrorNotCompiled;
  }
  llvm_unreachable("unknown failure");
}

/// Ends a call of the session.
static WeftError *finish(WeftSession &session, LogicalResult result) {
  WeftErrorCode code =
      succeeded(result) ? WeftErrorNone : getErrorCode(session.session);
  if (code == WeftErrorNotCompiled)
    return makeError(code, "this run needs 'weftGraphCompileFor' first");
  return session.messages.finish(code);
}

namespace {
/// The feeds and the fetches of a run.
struct Request {
  WeftError *import(const WeftFeed *given, size_t numFeeds,
                    const char *const *names, size_t numFetches);

  SmallVector<Tensor, 8> values;
  SmallVector<Feed, 8> feeds;
  SmallVector<StringRef, 8> fetches;
};
} // namespace

WeftError *Request::import(const WeftFeed *given, size_t numFeeds,
                           const char *const *names, size_t numFetches) {
  if (numFeeds != 0 && !given)
    return invalidArgument("'feeds' is null");
  if (WeftError *error = importStrings(names, numFetches, "fetches", fetches))
    return error;
  // The values must not move once they are pointed to.
  values.reserve(numFeeds);
  for (auto [position, feed] : llvm::enumerate(ArrayRef(given, numFeeds))) {
    if (!feed.name || !feed.value)
      return invalidArgument("'feeds[" + Twine(position) + "]." +
                             (feed.name ? "value" : "name") + "' is null");
    if (WeftError *error = importFeed(feed.name, *feed.value, values))
      return error;
    feeds.push_back({feed.name, &values.back()});
  }
  return nullptr;
}

WeftError *weftGraphCompileFor(WeftGraph *graph, const WeftFeed *feeds,
                               size_t numFeeds, const char *const *fetches,
                               size_t numFetches) {
  if (!graph)
    return invalidArgument("'graph' is null");
  Request request;
  if (WeftError *error = request.import(feeds, numFeeds, fetches, numFetches))
    return error;
  WeftSession own(graph->loaded);
  return finish(own, own.session.compile(request.feeds, request.fetches));
}

WeftError *weftSessionRunInto(WeftSession *session, const WeftFeed *feeds,
                              size_t numFeeds, const char *const *fetches,
                              size_t numFetches, const DLTensor *const *outputs,
                              DLManagedTensor **results) {
  if (numFetches != 0 && !results)
    return invalidArgument("'results' is null");
  std::fill_n(results, numFetches, nullptr);
  if (!session)
    return invalidArgument("'session' is null");
  Request request;
  if (WeftError *error = request.import(feeds, numFeeds, fetches, numFetches))
    return error;
  SmallVector<std::optional<Destination>, 8> destinations;
  if (outputs)
    if (WeftError *error =
            importOutputs(request.fetches, ArrayRef(outputs, numFetches),
                          request.values, destinations))
      return error;

  FailureOr<Fetched> fetched =
      session->session.run(request.feeds, request.fetches, {}, destinations);
  if (failed(fetched))
    return finish(*session, failure());
  for (auto [position, tensor] : llvm::enumerate(*fetched)) {
    if (outputs && outputs[position])
      fillOutput(*outputs[position], *tensor);
    else if (tensor)
      results[position] = toDLPack(std::move(*tensor));
  }
  return finish(*session, success());
}

WeftError *weftSessionRun(WeftSession *session, const WeftFeed *feeds,
                          size_t numFeeds, const char *const *fetches,
                          size_t numFetches, DLManagedTensor **results) {
  return weftSessionRunInto(session, feeds, numFeeds, fetches, numFetches,
                            /*outputs=*/nullptr, results);
}

void weftSessionInterrupt(WeftSession *session) {
  if (session)
    session->session.interrupt();
}

const WeftStage *weftSessionGetStage(WeftSession *session, size_t position) {
  if (!session || position >= session->session.getProfile().size())
    return nullptr;
  const StageProfile &stage = session->session.getProfile()[position];
  session->stage = {stage.name.c_str(), stage.time.count(), stage.points,
                    stage.pointsAtRoot, stage.maxBytes};
  return &session->stage;
}

static WeftError *useCheckpoint(WeftSession *session, const char *path,
                                LogicalResult (Session::*use)(StringRef)) {
  if (!session)
    return invalidArgument("'session' is null");
  if (!path)
    return invalidArgument("'path' is null");
  return finish(*session, (session->session.*use)(path));
}

WeftError *weftSessionSave(WeftSession *session, const char *path) {
  return useCheckpoint(session, path, &Session::save);
}

WeftError *weftSessionRestore(WeftSession *session, const char *path) {
  return useCheckpoint(session, path, &Session::restore);
}
