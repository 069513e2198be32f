//===- Windows.c - A library's entries with windows -----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Entries.h"
#include "System.h"

static int64_t countDims(const WeftParameter *tensors, int64_t count) {
  int64_t dims = 0;
  for (int64_t i = 0; i < count; ++i)
    dims += tensors[i].rank;
  return dims;
}

/// What the entry's `_shapes` function takes and gives. See EntryABI.h.
typedef struct {
  int64_t numFeedDims, numOutputDims;
  int64_t *frames;
  /// The extents of the outputs, their boxes, and those of the feeds.
  int64_t *shapes, *outputs, *needs;
} Query;

static int64_t countQueryWords(const WeftEntryTable *entry) {
  return 5 * countDims(entry->tensors, entry->numFeeds + entry->numOutputs) + 1;
}

/// Describes the first `count` arguments, and calls `_shapes`. Outputs that are
/// not among them have empty windows. `room` holds the query.
static weft_status ask(const WeftEntryTable *entry, int64_t count,
                       bool needsData, void *const *arguments, int64_t *words,
                       void **descriptors, int64_t *room, Query *query,
                       weft_error *error) {
  int64_t numFeeds = entry->numFeeds;
  int64_t numFeedDims = countDims(entry->tensors, numFeeds);
  int64_t numOutputDims =
      countDims(entry->tensors + numFeeds, entry->numOutputs);
  int64_t numFrameWords = 2 * (numFeedDims + numOutputDims);
  int64_t *shapes = room + numFrameWords;
  *query =
      (Query){numFeedDims, numOutputDims,          room,
              shapes,      shapes + numOutputDims, shapes + 3 * numOutputDims};
  memset(room, 0, numFrameWords * sizeof(int64_t));

  int64_t *frame = room;
  for (int64_t i = 0; i < count; ++i) {
    const WeftParameter *tensor = &entry->tensors[i];
    const weft_part *part = arguments[i];
    int64_t rank = tensor->rank;
    weft_status status =
        weftDescribe(arguments[i], tensor,
                     needsData || (i < numFeeds && rank == 0), words, error);
    if (status != WEFT_OK)
      return status;
    descriptors[i] = words;
    words += getDescriptorWords(rank);
    const int64_t *extents =
        i < numFeeds && part->whole ? part->whole : part->tensor.shape;
    for (int64_t dim = 0; dim < rank; ++dim) {
      frame[dim] = part->origin ? part->origin[dim] : 0;
      frame[rank + dim] = extents[dim];
    }
    frame += 2 * rank;
  }

  Array frames = describeArray(room, numFrameWords);
  Array answers = describeArray(shapes, numOutputDims + numFrameWords);
  void *passed[numFeeds + 3];
  memcpy((void *)passed, (void *)descriptors, numFeeds * sizeof(void *));
  passed[numFeeds] = &frames;
  passed[numFeeds + 1] = &answers;
  return weftCall(entry->graph, entry->findShapes, passed, numFeeds + 2, error);
}

/// Fills `numArrays` arrays of `targets` for each tensor that is no scalar.
static weft_status giveBack(const WeftParameter *tensors, int64_t count,
                            int numArrays, const int64_t *numbers,
                            void *const *targets, weft_error *error) {
  for (int64_t i = 0; i < count; ++i) {
    for (int array = 0; array < numArrays && tensors[i].rank > 0; ++array) {
      if (!*targets)
        return weftFail(WEFT_BAD_ARGUMENT, error,
                        "an array for the answer about %s is null",
                        tensors[i].label);
      memcpy(*targets++, numbers, tensors[i].rank * sizeof(int64_t));
      numbers += tensors[i].rank;
    }
  }
  return WEFT_OK;
}

static int64_t countArrays(const WeftParameter *tensors, int64_t count) {
  int64_t arrays = 0;
  for (int64_t i = 0; i < count; ++i)
    arrays += tensors[i].rank > 0;
  return arrays;
}

weft_status weftFindWholeShapes(const WeftEntryTable *entry,
                                void *const *arguments) {
  int64_t count = entry->numFeeds;
  const WeftParameter *outputs = entry->tensors + count;
  weft_error *error =
      arguments[count + countArrays(outputs, entry->numOutputs)];
  int64_t words[countWords(entry->tensors, count) + 1],
      room[countQueryWords(entry)];
  void *descriptors[count + 1];
  Query query;
  weft_status status = ask(entry, count, /*needsData=*/false, arguments, words,
                           descriptors, room, &query, error);
  return status != WEFT_OK ? status
                           : giveBack(outputs, entry->numOutputs, 1,
                                      query.shapes, arguments + count, error);
}

weft_status weftFindNeeds(const WeftEntryTable *entry, void *const *arguments) {
  int64_t count = entry->numFeeds + entry->numOutputs;
  weft_error *error =
      arguments[count + 2 * countArrays(entry->tensors, entry->numFeeds)];
  int64_t words[countWords(entry->tensors, count) + 1],
      room[countQueryWords(entry)];
  void *descriptors[count + 1];
  Query query;
  weft_status status = ask(entry, count, /*needsData=*/false, arguments, words,
                           descriptors, room, &query, error);
  return status != WEFT_OK ? status
                           : giveBack(entry->tensors, entry->numFeeds, 2,
                                      query.needs, arguments + count, error);
}

/// Copies what `target` covers, from its dimension `dim` on.
static void copyBox(const char *source, const int64_t *sourceStrides,
                    char *target, const int64_t *descriptor, int64_t rank,
                    int64_t dim, int64_t bytes) {
  if (dim == rank) {
    memcpy(target, source, bytes);
    return;
  }
  for (int64_t i = 0; i < descriptor[WeftMemRefSizes + dim]; ++i)
    copyBox(source + i * sourceStrides[dim] * bytes, sourceStrides,
            target + i * descriptor[WeftMemRefSizes + rank + dim] * bytes,
            descriptor, rank, dim + 1, bytes);
}

/// Runs the entry, once each output from `position` on that must hold more than
/// its window has a stand-in. `window` and `box` are those of the first.
static weft_status runFrom(const WeftEntryTable *entry, int64_t position,
                           const int64_t *window, const int64_t *box,
                           void **passed, weft_error *error) {
  const WeftGraphTable *graph = entry->graph;
  int64_t count = entry->numFeeds + entry->numOutputs;
  if (position == count)
    return weftCall(graph, entry->run, passed,
                    count + 1 + (graph->numVariables > 0), error);

  const WeftParameter *output = &entry->tensors[position];
  int64_t rank = output->rank, bytes = weftGetElementBytes(output);
  bool fits = true;
  for (int64_t dim = 0; dim < rank; ++dim)
    fits &= window[rank + dim] == box[rank + dim];
  if (fits)
    return runFrom(entry, position + 1, window + 2 * rank, box + 2 * rank,
                   passed, error);

  int64_t standIn[getDescriptorWords(rank)];
  weft_tensor dense = {NULL, (weft_type)output->type, (int32_t)rank, box + rank,
                       NULL};
  weftDescribe(&dense, output, /*needsData=*/false, standIn, error);
  const int64_t *strides = standIn + WeftMemRefSizes + rank;
  size_t size = 0;
  char *data = NULL;
  if (!__builtin_mul_overflow(strides[0], box[rank], &size) &&
      !__builtin_mul_overflow(size, bytes, &size))
    data = weftAllocate(&weftHost, size);
  if (!data)
    return weftFail(WEFT_TOO_LARGE, error,
                    "there is no memory for all channels of %s", output->label);
  standIn[WeftMemRefAllocated] = standIn[WeftMemRefAligned] = (int64_t)data;
  int64_t *own = passed[position + 1];
  passed[position + 1] = standIn;
  weft_status status = runFrom(entry, position + 1, window + 2 * rank,
                               box + 2 * rank, passed, error);
  passed[position + 1] = own;

  const char *first = data;
  for (int64_t dim = 0; dim < rank; ++dim)
    first += (window[dim] - box[dim]) * strides[dim] * bytes;
  if (status == WEFT_OK)
    copyBox(first, strides, (char *)own[WeftMemRefAligned], own, rank, 0,
            bytes);
  weftRelease(&weftHost, data, size);
  return status;
}

weft_status weftRunWindows(const WeftEntryTable *entry,
                           void *const *arguments) {
  const WeftGraphTable *graph = entry->graph;
  int64_t numFeeds = entry->numFeeds, count = numFeeds + entry->numOutputs;
  bool hasState = graph->numVariables > 0;
  weft_error *error = arguments[count + hasState];
  int64_t words[countWords(entry->tensors, count) + 1],
      room[countQueryWords(entry)];
  void *descriptors[count + 1];
  Query query;
  weft_status status = ask(entry, count, /*needsData=*/true, arguments, words,
                           descriptors, room, &query, error);
  if (status == WEFT_OK)
    status = weftCheckOverlap(entry, descriptors, error);
  if (status != WEFT_OK)
    return status;
  if (hasState && !arguments[count])
    return weftFail(WEFT_BAD_ARGUMENT, error, "the state is null");

  Array frames = describeArray(query.frames,
                               2 * (query.numFeedDims + query.numOutputDims));
  Array state = describeArray(arguments[count], graph->stateBytes);
  void *passed[count + 3];
  for (int64_t i = 0; i < count; ++i)
    passed[i + (i >= numFeeds)] = descriptors[i];
  passed[numFeeds] = &frames;
  passed[count + 1] = &state;
  return runFrom(entry, numFeeds, query.frames + 2 * query.numFeedDims,
                 query.outputs, passed, error);
}
