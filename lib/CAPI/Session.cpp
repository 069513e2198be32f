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
  /// The last answer to a query.
  SmallVector<TensorBox> boxes;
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
              int(WeftErrorInterrupted) == WEFT_INTERRUPTED &&
              int(WeftErrorAssertionFailed) == WEFT_ASSERTION_FAILED &&
              int(WeftErrorExternFailed) == WEFT_EXTERN_FAILED);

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
    return toErrorCode(session.getLastStatus());
  case RunFailure::Checkpoint:
    return WeftErrorCheckpoint;
  case RunFailure::NotCompiled:
    return WeftErrorNotCompiled;
  case RunFailure::Device:
    return WeftErrorInvalidArgument;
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
  /// Unless it `readsData`, each feed but a scalar becomes an empty part.
  WeftError *import(const WeftPart *parts, size_t numFeeds,
                    const WeftWindow *boxes, size_t numFetches, bool readsData);

  SmallVector<Tensor, 8> values;
  SmallVector<Feed, 8> feeds;
  SmallVector<StringRef, 8> fetches;
  SmallVector<std::optional<TensorBox>, 0> windows;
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

WeftError *Request::import(const WeftPart *parts, size_t numFeeds,
                           const WeftWindow *boxes, size_t numFetches,
                           bool readsData) {
  if (numFeeds != 0 && !parts)
    return invalidArgument("'feeds' is null");
  if (numFetches == 0 || !boxes)
    return invalidArgument("'fetches' is empty");
  SmallVector<const char *> names;
  for (auto [position, box] : llvm::enumerate(ArrayRef(boxes, numFetches))) {
    names.push_back(box.name);
    std::optional<TensorBox> &window = windows.emplace_back();
    if (!box.shape)
      continue;
    if (box.ndim < 0)
      return invalidArgument("'fetches[" + Twine(position) +
                             "].ndim' is negative");
    window = TensorBox::getWhole(ArrayRef(box.shape, box.ndim));
    if (box.origin)
      std::copy_n(box.origin, box.ndim, window->origin.begin());
  }

  SmallVector<WeftFeed> given;
  std::list<std::pair<DLTensor, SmallVector<int64_t>>> blanks;
  for (const WeftPart &part : ArrayRef(parts, numFeeds)) {
    given.push_back({part.name, part.value});
    if (readsData || !part.value || !part.value->shape || part.value->ndim <= 0)
      continue;
    // A small tensor may decide a shape in a TensorFlow graph.
    constexpr int64_t maxRead = 64;
    if (part.value->data && part.value->ndim == 1 &&
        part.value->shape[0] <= maxRead)
      continue;
    auto &[blank, zeros] = blanks.emplace_back(
        *part.value, SmallVector<int64_t>(part.value->ndim, 0));
    blank.shape = zeros.data();
    given.back().value = &blank;
  }
  if (WeftError *error =
          import(given.data(), numFeeds, names.data(), numFetches))
    return error;
  for (auto [feed, part] : llvm::zip_equal(feeds, ArrayRef(parts, numFeeds))) {
    size_t rank = part.value->ndim;
    feed.origin = ArrayRef(part.origin, part.origin ? rank : 0);
    feed.whole = ArrayRef(part.whole ? part.whole : part.value->shape, rank);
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

WeftError *weftGraphCompileForWindows(WeftGraph *graph, const WeftPart *feeds,
                                      size_t numFeeds,
                                      const WeftWindow *fetches,
                                      size_t numFetches) {
  if (!graph)
    return invalidArgument("'graph' is null");
  Request request;
  if (WeftError *error = request.import(feeds, numFeeds, fetches, numFetches,
                                        /*readsData=*/false))
    return error;
  WeftSession own(graph->loaded);
  return finish(own, own.session.compile(request.feeds, request.fetches,
                                         /*windows=*/true));
}

static WeftError *run(WeftSession *session, size_t numFetches,
                      const DLTensor *const *outputs, DLManagedTensor **results,
                      function_ref<WeftError *(Request &)> import) {
  if (numFetches != 0 && !results)
    return invalidArgument("'results' is null");
  std::fill_n(results, numFetches, nullptr);
  if (!session)
    return invalidArgument("'session' is null");
  Request request;
  if (WeftError *error = import(request))
    return error;
  SmallVector<std::optional<Destination>, 8> destinations;
  if (outputs)
    if (WeftError *error =
            importOutputs(request.fetches, ArrayRef(outputs, numFetches),
                          request.values, destinations))
      return error;

  FailureOr<Fetched> fetched = session->session.run(
      request.feeds, request.fetches, {}, destinations, request.windows);
  if (failed(fetched))
    return finish(*session, failure());
  for (auto [position, tensor] : llvm::enumerate(*fetched)) {
    if (!outputs || !outputs[position])
      continue;
    if (WeftError *error = toError(fillOutput(
            *outputs[position], *tensor, session->session.getLastStream())))
      return error;
    tensor.reset();
  }
  for (auto [position, tensor] : llvm::enumerate(*fetched))
    if (tensor)
      results[position] = toDLPack(std::move(*tensor));
  return finish(*session, success());
}

WeftError *weftSessionRunInto(WeftSession *session, const WeftFeed *feeds,
                              size_t numFeeds, const char *const *fetches,
                              size_t numFetches, const DLTensor *const *outputs,
                              DLManagedTensor **results) {
  return run(session, numFetches, outputs, results, [&](Request &request) {
    return request.import(feeds, numFeeds, fetches, numFetches);
  });
}

WeftError *weftSessionRunWindows(WeftSession *session, const WeftPart *feeds,
                                 size_t numFeeds, const WeftWindow *fetches,
                                 size_t numFetches,
                                 const DLTensor *const *outputs,
                                 DLManagedTensor **results) {
  return run(session, numFetches, outputs, results, [&](Request &request) {
    return request.import(feeds, numFeeds, fetches, numFetches,
                          /*readsData=*/true);
  });
}

WeftError *weftSessionQuery(WeftSession *session, const WeftPart *feeds,
                            size_t numFeeds, const WeftWindow *fetches,
                            size_t numFetches, WeftWindow *needs,
                            WeftWindow *shapes) {
  if (!session)
    return invalidArgument("'session' is null");
  Request request;
  if (WeftError *error = request.import(feeds, numFeeds, fetches, numFetches,
                                        /*readsData=*/false))
    return error;
  std::optional<Needs> found =
      session->session.query(request.feeds, request.fetches, request.windows);
  if (!found)
    return finish(*session, failure());

  session->boxes = std::move(found->parts);
  for (ArrayRef<int64_t> shape : found->shapes)
    session->boxes.push_back(TensorBox::getWhole(shape));
  auto describe = [&](const char *name, size_t position) {
    const TensorBox &box = session->boxes[position];
    return WeftWindow{name, int32_t(box.shape.size()), box.origin.data(),
                      box.shape.data()};
  };
  for (size_t feed : llvm::seq(needs ? numFeeds : 0))
    needs[feed] = describe(feeds[feed].name, feed);
  for (size_t fetch : llvm::seq(shapes ? numFetches : 0))
    shapes[fetch] = describe(fetches[fetch].name, numFeeds + fetch);
  return finish(*session, success());
}

WeftError *weftSessionRun(WeftSession *session, const WeftFeed *feeds,
                          size_t numFeeds, const char *const *fetches,
                          size_t numFetches, DLManagedTensor **results) {
  return weftSessionRunInto(session, feeds, numFeeds, fetches, numFetches,
                            /*outputs=*/nullptr, results);
}

void weftSessionSetStream(WeftSession *session, const weft_stream *stream) {
  if (!session)
    return;
  bool isSimulated =
      session->session.getGraph().getOptions().target == "gpu-sim";
  session->session.setStream(
      stream ? std::optional(Stream{{isSimulated, stream->device},
                                    stream->handle,
                                    /*returnsEarly=*/true})
             : std::nullopt);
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
