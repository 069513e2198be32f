//===- Entries.c - Calling a library's entries ----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Entries.h"
#include "System.h"

static void append(weft_error *error, size_t *length, const char *text) {
  while (*text && *length + 1 < sizeof(error->message))
    error->message[(*length)++] = *text++;
  error->message[*length] = '\0';
}

static void printFailure(weft_error *error, const char *format,
                         const int64_t *record) {
  size_t length = 0;
  for (int slot = WeftFailureNumbers; *format; ++format) {
    char piece[24] = {*format};
    int digits = weftGetMarkedDigits(*format);
    if (digits && slot < WeftFailureWords - 1 && format[1] == '%' &&
        format[2] == 'd') {
      double real = 0;
      memcpy(&real, &record[slot++], sizeof(real));
      snprintf(piece, sizeof(piece), "%.*g", digits, real);
      format += 2;
    } else if (*format == '%' && *++format == 'd') {
      piece[0] = '?';
      if (slot < WeftFailureWords - 1)
        snprintf(piece, sizeof(piece), "%ld", record[slot++]);
    }
    append(error, &length, piece);
  }
}

static void report(const WeftGraphTable *graph, weft_status status,
                   const int64_t *record, weft_error *error) {
  const WeftVariants *all = graph->variants;
  size_t length = 0;
  if (status == WEFT_UNSUPPORTED_CPU) {
    append(error, &length,
           "this processor cannot run the library, which is compiled for ");
    for (int64_t i = 0; i < all->numVariants; ++i) {
      append(error, &length, i > 0 ? ", " : "");
      append(error, &length, all->variants[i].name);
    }
  } else if (graph->gpu && status >= WEFT_BAD_ARGUMENT &&
             status <= WEFT_GPU_FAILED && *graph->gpu->getMessage()) {
    // The runtime's account of its failures is better than a check's.
    append(error, &length, graph->gpu->getMessage());
  } else {
    const WeftVariant *variant = &all->variants[weftChooseVariant(all)];
    printFailure(error, variant->failures[record[WeftFailureSite]], record);
  }
}

weft_status weftCall(const WeftGraphTable *graph,
                     int64_t (*function)(void *const *), void **descriptors,
                     int64_t count, weft_error *error) {
  int64_t record[WeftFailureWords] = {0};
  Array failures = describeArray(record, WeftFailureWords);
  descriptors[count] = &failures;
  weft_status status = (weft_status)function(descriptors);
  descriptors[count] = NULL;
  if (status != WEFT_OK && error)
    report(graph, status, record, error);
  return status;
}

weft_status weftDescribeAll(const WeftEntryTable *entry, int64_t count,
                            bool needsData, void *const *arguments,
                            int64_t *words, void **descriptors,
                            weft_error *error) {
  for (int64_t i = 0; i < count; ++i) {
    const WeftParameter *tensor = &entry->tensors[i];
    weft_status status = weftDescribe(
        arguments[i], tensor, needsData || tensor->rank == 0, words, error);
    if (status != WEFT_OK)
      return status;
    descriptors[i] = words;
    words += getDescriptorWords(tensor->rank);
  }
  return WEFT_OK;
}

weft_status weftRunEntry(const WeftEntryTable *entry, void *const *arguments) {
  const WeftGraphTable *graph = entry->graph;
  int64_t count = entry->numFeeds + entry->numOutputs;
  bool hasState = graph->numVariables > 0;
  weft_error *error = arguments[count + hasState];
  int64_t words[countWords(entry->tensors, count) + 1];
  void *descriptors[count + 2];
  weft_status status = weftDescribeAll(entry, count, /*needsData=*/true,
                                       arguments, words, descriptors, error);
  if (status == WEFT_OK)
    status = weftCheckOverlap(entry, descriptors, error);
  if (status != WEFT_OK)
    return status;
  if (hasState && !arguments[count])
    return weftFail(WEFT_BAD_ARGUMENT, error, "the state is null");
  Array state = describeArray(arguments[count], graph->stateBytes);
  descriptors[count] = &state;
  return weftCall(graph, entry->run, descriptors, count + hasState, error);
}

weft_status weftFindShapes(const WeftEntryTable *entry,
                           void *const *arguments) {
  int64_t numFeeds = entry->numFeeds;
  const WeftParameter *outputs = entry->tensors + numFeeds;
  // An output of rank 0 has no argument.
  void *const *shapes = arguments + numFeeds;
  int64_t numShapes = 0;
  int64_t numExtents = 0;
  for (int64_t i = 0; i < entry->numOutputs; ++i) {
    numShapes += outputs[i].rank > 0;
    numExtents += outputs[i].rank;
  }
  weft_error *error = shapes[numShapes];

  int64_t words[countWords(entry->tensors, numFeeds) + 1];
  void *descriptors[numFeeds + 2];
  weft_status status = weftDescribeAll(entry, numFeeds, /*needsData=*/false,
                                       arguments, words, descriptors, error);
  if (status != WEFT_OK)
    return status;
  for (int64_t i = 0, shape = 0; i < entry->numOutputs; ++i)
    if (outputs[i].rank > 0 && !shapes[shape++])
      return weftFail(WEFT_BAD_ARGUMENT, error, "the shape of %s is null",
                      outputs[i].label);

  int64_t extents[numExtents + 1];
  Array array = describeArray(extents, numExtents);
  descriptors[numFeeds] = &array;
  status = weftCall(entry->graph, entry->findShapes, descriptors, numFeeds + 1,
                    error);
  const int64_t *next = extents;
  for (int64_t i = 0; status == WEFT_OK && i < entry->numOutputs; ++i) {
    if (outputs[i].rank > 0)
      memcpy(*shapes++, next, outputs[i].rank * sizeof(int64_t));
    next += outputs[i].rank;
  }
  return status;
}
