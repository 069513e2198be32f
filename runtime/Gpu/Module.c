//===- Module.c - Loading and unloading kernels ---------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Internal.h"

#include <stdlib.h>
#include <string.h>

static bool failForMemory(void) {
  weftGpuFail(WEFT_TOO_LARGE, "out of memory");
  return false;
}

bool weftGpuAttach(void) {
  WeftGpuRun *run = &weftGpuRun;
  WeftGpuLoaded **link = &run->module->loaded;
  while (*link && (*link)->device != run->device)
    link = &(*link)->next;
  if (!*link) {
    if (!(*link = calloc(1, sizeof(WeftGpuLoaded))))
      return failForMemory();
    (*link)->device = run->device;
    ++run->device->numModules;
  }
  run->loaded = *link;
  return true;
}

struct WeftGpuEntry *weftGpuGetEntry(WeftGpuSlot *slot) {
  WeftGpuLoaded *loaded = weftGpuRun.loaded;
  if (!*slot)
    *slot = ++weftGpuRun.module->numSlots;
  if (*slot > loaded->numEntries) {
    struct WeftGpuEntry *entries =
        realloc(loaded->entries, 2 * *slot * sizeof(*entries));
    if (!entries) {
      failForMemory();
      return NULL;
    }
    for (; loaded->numEntries < 2 * *slot; ++loaded->numEntries)
      entries[loaded->numEntries] = (struct WeftGpuEntry){0};
    loaded->entries = entries;
  }
  return &loaded->entries[*slot - 1];
}

/// The driver would only say that the PTX is invalid.
static bool checkChip(const char *image, int chip) {
  static const char directive[] = "\n.target sm_";
  const char *target = strstr(image, directive);
  if (!target)
    return true;
  char *suffix = NULL;
  int needed = (int)strtol(target + strlen(directive), &suffix, 10);
  bool isLimited = *suffix == 'a' || *suffix == 'f';
  int last = *suffix == 'a' ? needed : needed / 10 * 10 + 9;
  if (needed <= chip && (!isLimited || chip <= last))
    return true;

  static const int known[] = {
#define WEFT_CHIP(number, suffix, ptx) number,
#include "Runtime/Chips.def"
  };
  int advised = 0;
  for (size_t i = 0; i < sizeof(known) / sizeof(*known) && known[i] <= chip;
       ++i)
    advised = known[i];
  if (!advised)
    weftGpuFail(WEFT_UNSUPPORTED_GPU,
                "Weft needs a GPU of sm_%d or later, but this one is sm_%d",
                known[0], chip);
  else
    weftGpuFail(WEFT_UNSUPPORTED_GPU,
                "the kernels need a GPU of sm_%d%.*s, but this one is sm_%d; "
                "compile them with --chip sm_%d",
                needed, isLimited ? 1 : 9, isLimited ? suffix : " or later",
                chip, advised);
  return false;
}

static bool load(const char *image, WeftGpuLoaded *loaded) {
  if (!checkChip(image, loaded->device->chip))
    return false;
  char log[640] = "";
  int options[] = {WeftCuJitErrorLogBuffer, WeftCuJitErrorLogBufferSize};
  void *values[] = {log, (void *)(sizeof(log) - 1)};
  void *handle = NULL;
  WeftCuResult result = loaded->device->driver->moduleLoadDataEx(
      &handle, image, 2, options, values);
  if (!weftGpuCheck(result, "cannot load the kernels%s%s", *log ? ": " : "",
                    log))
    return false;
  loaded->handle = handle;
  return true;
}

void *weftGpuLoadFunction(const WeftGpuKernel *kernel) {
  WeftGpuLoaded *loaded = weftGpuRun.loaded;
  void *function = NULL;
  return (loaded->handle || load(weftGpuRun.module->image, loaded)) &&
                 weftGpuCheck(loaded->device->driver->moduleGetFunction(
                                  &function, loaded->handle, kernel->name),
                              "cannot find the kernel '%s'", kernel->name)
             ? function
             : NULL;
}

/// There is nobody to tell of a failure. At exit, the driver may be gone.
static void unload(WeftGpuLoaded *loaded) {
  WeftGpuDevice *device = loaded->device;
  for (int64_t i = 0; i < loaded->numEntries; ++i)
    weftGpuRelease(loaded->entries[i].constant);
  weftGpuBeginChore(device);
  weftGpuWaitForAll();
  if (weftGpuRun.hasEntered) {
    weftGpuDestroyGraphs(loaded->graphs);
    if (loaded->handle)
      device->driver->moduleUnload(loaded->handle);
    weftGpuTrim(0);
  }
  --device->numModules;
  weftGpuEnd(0);
  free(loaded->entries);
  free(loaded);
}

void weftGpuUnload(WeftGpuModule *module) {
  weftGpuLock();
  while (module->loaded) {
    WeftGpuLoaded *loaded = module->loaded;
    module->loaded = loaded->next;
    unload(loaded);
  }
  weftGpuUnlock();
}
