//===- State.c - A library's variables ------------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A handle points at the state's bytes themselves.
//
//===----------------------------------------------------------------------===//

#include "System.h"
#include "Tensors.h"

void *weftCreateState(const WeftGraphTable *graph, void *const *arguments) {
  void *state = aligned_alloc(WeftAlignment, graph->stateBytes);
  return state ? memset(state, 0, graph->stateBytes) : NULL;
}

void weftDestroyState(const WeftGraphTable *graph, void *const *arguments) {
  char *state = arguments[0];
  for (int64_t i = 0; state && graph->gpu && i < graph->numVariables; ++i)
    graph->gpu->forget(state + weftGetValueOffset(graph->variables[i].offset));
  free(state);
}

void *weftCreatePresetState(const WeftEntryTable *entry,
                            void *const *arguments) {
  void *stateAndError[] = {weftCreateState(entry->graph, arguments), NULL};
  if (!stateAndError[0] || weftRunEntry(entry, stateAndError) == WEFT_OK)
    return stateAndError[0];
  weftDestroyState(entry->graph, stateAndError);
  return NULL;
}

static int64_t countElements(const WeftVariable *variable) {
  int64_t count = 1;
  for (int64_t dim = 0; dim < variable->value.rank; ++dim)
    count *= variable->shape[dim];
  return count;
}

/// Checks the tensor in `descriptor` against `variable`, and copies each of its
/// rows to or from the dense `value`.
static weft_status copyRows(const WeftVariable *variable,
                            const int64_t *descriptor, char *value, bool isSet,
                            weft_error *error) {
  const char *label = variable->value.label;
  int64_t rank = variable->value.rank;
  const int64_t *extents = descriptor + WeftMemRefSizes;
  const int64_t *strides = extents + rank;
  for (int64_t dim = 0; dim < rank; ++dim)
    if (extents[dim] != variable->shape[dim])
      return weftFail(WEFT_WRONG_SHAPE, error,
                      "%s has the extent %ld in dimension %ld, but needs %ld",
                      label, extents[dim], dim, variable->shape[dim]);
  int64_t count = countElements(variable);
  int64_t width = rank > 0 ? extents[rank - 1] : 1;
  if (count > 0 && width > 1 && strides[rank - 1] != 1)
    return weftFail(WEFT_WRONG_SHAPE, error,
                    "%s needs an innermost stride of 1", label);

  int64_t elementBytes = weftGetElementBytes(&variable->value);
  for (int64_t row = 0; row * width < count; ++row) {
    int64_t offset = 0;
    for (int64_t dim = rank - 2, rest = row; dim >= 0; rest /= extents[dim--])
      offset += rest % extents[dim] * strides[dim];
    char *inside = value + row * width * elementBytes;
    char *outside =
        (char *)descriptor[WeftMemRefAligned] + offset * elementBytes;
    memcpy(isSet ? inside : outside, isSet ? outside : inside,
           width * elementBytes);
  }
  return WEFT_OK;
}

static weft_status access(const WeftGraphTable *graph, void *const *arguments,
                          bool isSet) {
  char *state = arguments[0];
  const char *name = arguments[1];
  weft_error *error = arguments[3];
  if (!state)
    return weftFail(WEFT_BAD_ARGUMENT, error, "the state is null");
  if (!name)
    return weftFail(WEFT_BAD_ARGUMENT, error, "the variable's name is null");
  const WeftVariable *variable = graph->variables;
  while (strcmp(variable->name, name) != 0)
    if (++variable == graph->variables + graph->numVariables)
      return weftFail(WEFT_BAD_ARGUMENT, error,
                      "the graph '%s' has no variable '%s'", graph->name, name);

  int64_t descriptor[getDescriptorWords(variable->value.rank)];
  weft_status status = weftDescribe(arguments[2], &variable->value,
                                    /*needsData=*/true, descriptor, error);
  if (status != WEFT_OK)
    return status;
  if (!isSet && !state[variable->offset])
    return weftFail(WEFT_UNINITIALIZED, error,
                    "the variable '%s' is uninitialized", name);
  char *value = state + weftGetValueOffset(variable->offset);
  if (!isSet && graph->gpu) {
    status = (weft_status)graph->gpu->readBack(
        value, countElements(variable) * weftGetElementBytes(&variable->value));
    if (status != WEFT_OK)
      return weftFail(status, error, "%s", graph->gpu->getMessage());
  }
  status = copyRows(variable, descriptor, value, isSet, error);
  if (status != WEFT_OK || !isSet)
    return status;
  state[variable->offset] = 1;
  state[variable->offset + WeftIsStamped] = 0;
  if (graph->gpu)
    graph->gpu->forget(value);
  return WEFT_OK;
}

weft_status weftGetVariable(const WeftGraphTable *graph,
                            void *const *arguments) {
  return access(graph, arguments, /*isSet=*/false);
}

weft_status weftSetVariable(const WeftGraphTable *graph,
                            void *const *arguments) {
  return access(graph, arguments, /*isSet=*/true);
}
