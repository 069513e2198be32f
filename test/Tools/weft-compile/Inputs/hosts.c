//===- hosts.c - A library in demanding hosts -----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#define _GNU_SOURCE

#include "halve.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fenv.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { Count = 100000 };

typedef weft_status (*Entry)(const weft_tensor *, const weft_tensor *,
                             weft_error *);

/// Each result is a denormal, and a tie that must round to even.
static weft_status halveWith(Entry entry, weft_error *error, int *isRight) {
  uint32_t *bits = calloc(2 * (size_t)Count, sizeof(uint32_t));
  for (uint32_t i = 0; i < Count; ++i)
    bits[i] = 8 * i + 2;
  int64_t shape[] = {Count};
  weft_tensor x = {bits, WEFT_F32, 1, shape, NULL};
  weft_tensor y = {bits + Count, WEFT_F32, 1, shape, NULL};
  weft_status status = entry(&x, &y, error);
  for (uint32_t i = 0; i < Count; ++i)
    *isRight &= bits[Count + i] == 2 * i;
  free(bits);
  return status;
}

static int halve(int runs) {
  int isRight = 1;
  while (runs-- > 0)
    if (halveWith(weft_halve_run, NULL, &isRight) != WEFT_OK)
      isRight = 0;
  return isRight;
}

static const char *judge(int isRight) { return isRight ? "right" : "wrong"; }

static int numAllocations;

// NOLINTBEGIN(*-reserved-identifier,readability-identifier-naming): the
// linker's spelling.
void *__real_aligned_alloc(size_t alignment, size_t bytes);
void *__wrap_aligned_alloc(size_t alignment, size_t bytes) {
  __atomic_fetch_add(&numAllocations, 1, __ATOMIC_RELAXED);
  return __real_aligned_alloc(alignment, bytes);
}
// NOLINTEND(*-reserved-identifier,readability-identifier-naming)

static void *keepBusy(void *isRight) {
  *(int *)isRight = halve(50);
  return NULL;
}

static void testFork(void) {
  int isRight = 0;
  int failures = 0;
  pthread_t busy;
  pthread_create(&busy, NULL, keepBusy, &isRight);
  for (int i = 0; i < 20; ++i) {
    if (fork() == 0) {
      alarm(60);
      _exit(!halve(2));
    }
    int status = 0;
    wait(&status);
    failures += status != 0;
  }
  pthread_join(busy, NULL);
  printf("forked beside a running loop: %s\n", judge(isRight && !failures));
}

#ifdef __x86_64__
static uint64_t getMode(void) { return __builtin_ia32_stmxcsr() & ~0x3FU; }
static void flushDenormals(void) { __builtin_ia32_ldmxcsr(getMode() | 0x8040); }
#else
static uint64_t getMode(void) { return __builtin_arm_rsr64("fpcr"); }
static void flushDenormals(void) {
  __builtin_arm_wsr64("fpcr", getMode() | 1 << 24);
}
#endif

static void *testMode(void *unused) {
  flushDenormals();
  fesetround(FE_UPWARD);
  uint64_t mode = getMode();
  int isRight = halve(3);
  printf("flushing denormals: %s, and the mode is %s\n", judge(isRight),
         getMode() == mode ? "kept" : "lost");
  return unused;
}

typedef struct {
  int loops, allocations, isFull;
  size_t liveBytes;
} Books;

static void runBackwards(void *user, int64_t count, weft_task task,
                         void *closure) {
  ++((Books *)user)->loops;
  fenv_t saved;
  fegetenv(&saved);
  flushDenormals();
  for (int64_t end = count; end > 0; end -= 7)
    task(closure, end < 7 ? 0 : end - 7, end);
  fesetenv(&saved);
}

static void *allocate(void *user, size_t bytes) {
  Books *books = user;
  if (books->isFull)
    return NULL;
  ++books->allocations;
  books->liveBytes += bytes;
  return malloc(bytes);
}

static void release(void *user, void *block, size_t bytes) {
  ((Books *)user)->liveBytes -= bytes;
  free(block);
}

static void testHost(void) {
  Books books = {0, 0, 0, 0};
  weft_host host = {&books, runBackwards, allocate, release, 0};
  weft_halve_set_host(&host);
  int isRight = halve(1);
  printf("the host's: %s, with %d loops and %d allocation, %s released\n",
         judge(isRight), books.loops, books.allocations,
         books.liveBytes == 0 ? "all" : "not all");
  books.isFull = 1;
  weft_error error;
  weft_status status = halveWith(weft_halve_run, &error, &isRight);
  printf("no memory: %d, %s\n", status, error.message);
  weft_halve_set_host(NULL);
  printf("Weft's own again: %s\n", judge(halve(1)));
}

static int countThreads(void) {
  int count = 0;
  DIR *tasks = opendir("/proc/self/task");
  while (tasks && readdir(tasks))
    ++count;
  if (tasks)
    closedir(tasks);
  return count;
}

static void testUnloading(void) {
  int isRight = 1;
  int before = countThreads();
  for (int i = 0; i < 10; ++i) {
    void *library = dlopen("./halve.so", RTLD_NOW);
    void *address = dlsym(library, "weft_halve_run");
    Entry entry = NULL;
    memcpy((void *)&entry, (void *)&address, sizeof(entry));
    isRight &= halveWith(entry, NULL, &isRight) == WEFT_OK;
    dlclose(library);
  }
  // A thread stays in the list for a moment after it has been joined.
  for (int tries = 0; tries < 1000 && countThreads() > before; ++tries)
    usleep(1000);
  printf("unloaded: %s, and %s thread is left\n", judge(isRight),
         countThreads() > before ? "a" : "no");
}

int main(void) {
  int isRight = halve(20);
  printf("20 runs: %s, with %d allocation\n", judge(isRight), numAllocations);
  fflush(stdout);
  testFork();
  pthread_t thread;
  pthread_create(&thread, NULL, testMode, NULL);
  pthread_join(thread, NULL);
  testHost();
  testUnloading();
}
