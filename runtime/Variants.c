//===- Variants.c - Choosing the code that can run here -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Runtime/Library.h"
#include "System.h"

#include <stdatomic.h>
#include <stdbool.h>

#if defined(__x86_64__)
#include <cpuid.h>

typedef struct {
  unsigned a, b, c, d;
} Registers;

/// All zeros for a leaf that the processor lacks.
static Registers readLeaf(unsigned leaf, unsigned subleaf) {
  Registers out = {0};
  __get_cpuid_count(leaf, subleaf, &out.a, &out.b, &out.c, &out.d);
  return out;
}

static void readSources(uint64_t *sources) {
  Registers leaf7 = readLeaf(7, 0);
  Registers leaf7Sub1 = readLeaf(7, 1);
  sources[WeftLeaf1C] = readLeaf(1, 0).c;
  sources[WeftLeaf7B] = leaf7.b;
  sources[WeftLeaf7C] = leaf7.c;
  sources[WeftLeaf7D] = leaf7.d;
  sources[WeftLeaf7Sub1A] = leaf7Sub1.a;
  sources[WeftLeaf7Sub1D] = leaf7Sub1.d;
  sources[WeftExtendedC] = readLeaf(0x80000001, 0).c;
  sources[WeftHasAvx10Version2] = (readLeaf(0x24, 0).b & 0xFF) >= 2;
  // `xgetbv` traps unless the system has enabled it.
  if (sources[WeftLeaf1C] & bit_OSXSAVE) {
    Registers saved = {0};
    __asm__ volatile("xgetbv" : "=a"(saved.a), "=d"(saved.d) : "c"(0));
    sources[WeftSavedRegisters] = saved.a;
  }
}
#else
static void readSources(uint64_t *sources) {
  sources[WeftHwcap] = getauxval(AuxHwcap);
  sources[WeftHwcap2] = getauxval(AuxHwcap2);
}
#endif

static int64_t probe(const WeftVariants *all) {
  uint64_t sources[WeftNumSources] = {0};
  readSources(sources);
  for (int64_t position = 0; position < all->numVariants; ++position) {
    uint64_t missing = 0;
    for (int source = 0; source < WeftNumSources; ++source)
      missing |= all->variants[position].needs[source] & ~sources[source];
    if (!missing)
      return position;
  }
  return all->numVariants;
}

int64_t weftChooseVariant(const WeftVariants *variants) {
  // `cpuid` takes microseconds in a virtual machine. Threads that race here all
  // store the same answer.
  static _Atomic int64_t known = -1;
  int64_t choice = atomic_load_explicit(&known, memory_order_relaxed);
  if (choice < 0)
    atomic_store_explicit(&known, choice = probe(variants),
                          memory_order_relaxed);
  return choice;
}

const char *weftGetCpu(const WeftGraphTable *graph, void *const *arguments) {
  const WeftVariants *all = graph->variants;
  int64_t choice = weftChooseVariant(all);
  return choice < all->numVariants ? all->variants[choice].name : NULL;
}
