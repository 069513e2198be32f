//===- Threads.c - The threads that share parallel loops ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A loop is cut into a contiguous part for each thread. A thread takes chunks
// from its own part, so that it meets the same data in one loop after another,
// and then from the others. The caller takes part, and waits only for chunks
// that a worker has begun. So a loop finishes even if no worker gets a core,
// and any number of loops may run at once or inside each other.
//
//===----------------------------------------------------------------------===//

#include "Futex.h"
#include "Runtime/Runtime.h"

enum {
  /// Further threads share parts. This bounds the counters' room on the stack.
  MaxParts = 64,
  WorkerStackBytes = 8 << 20,
  /// An idle worker looks for work this long before it sleeps, which bridges
  /// the gaps between the loops of a run.
  WorkerSpinNanoseconds = 1000 * 1000,
  /// A caller gives its core up sooner: its helper may be waiting for one.
  CallerSpinNanoseconds = 200 * 1000,
};

/// In a job's `helpers`, beside their number.
static const uint32_t callerSleeps = UINT32_C(1) << 31;

typedef struct {
  _Alignas(WeftAlignment) _Atomic int64_t next;
  int64_t end;
} Part;

/// One run of a loop. It lies on its caller's stack.
typedef struct Job {
  weft_task task;
  void *closure;
  int64_t chunk;
  Part *parts;
  int numParts;
  /// Only workers with a lower number may help.
  int numThreads;
  atomic_bool isExhausted;
  Futex helpers;
  struct Job *next;
} Job;

/// Changes only under the mutex. Workers count from 1, and a caller is 0.
static struct {
  Futex mutex;
  Job *jobs;
  int numWorkers;
  bool isClosed;
  Thread workers[WeftMaxThreads];
} pool;

/// Changes whenever there is news for the workers.
static _Alignas(WeftAlignment) Futex news;
static _Alignas(WeftAlignment) atomic_int numSleepers;

//===----------------------------------------------------------------------===//
// Waiting
//===----------------------------------------------------------------------===//

static int64_t getNanoseconds(void) {
  Time time = {0, 0};
  clock_gettime(ClockMonotonic, &time);
  return time.seconds * 1000000000 + time.nanoseconds;
}

/// Returns whether `word` has changed in time. It yields now and then, so on
/// busy cores it takes little from the threads that have work.
static bool spinWhile(Futex *word, uint32_t value, int64_t nanoseconds) {
  for (int64_t start = 0;;) {
    for (int tries = 0; tries < 1000; ++tries) {
      if (atomic_load_explicit(word, memory_order_acquire) != value)
        return true;
      relax();
    }
    int64_t now = getNanoseconds();
    start = start ? start : now;
    if (now - start >= nanoseconds)
      return false;
    sched_yield();
  }
}

static void tellWorkers(void) {
  atomic_fetch_add(&news, 1);
  if (atomic_load(&numSleepers))
    wake(&news, WeftMaxThreads);
}

static void waitForHelpers(Job *job) {
  uint32_t helpers = 0;
  while ((helpers = atomic_load(&job->helpers)) & ~callerSleeps) {
    if (helpers & callerSleeps)
      sleepWhile(&job->helpers, helpers);
    else if (!spinWhile(&job->helpers, helpers, CallerSpinNanoseconds))
      atomic_fetch_or(&job->helpers, callerSleeps);
  }
}

//===----------------------------------------------------------------------===//
// Workers
//===----------------------------------------------------------------------===//

static void runChunks(Job *job, int thread) {
  for (int done = 0; done < job->numParts; ++done) {
    Part *part = &job->parts[(thread + done) % job->numParts];
    for (int64_t begin = 0;
         (begin = atomic_fetch_add_explicit(&part->next, job->chunk,
                                            memory_order_relaxed)) < part->end;)
      job->task(job->closure, begin,
                part->end - begin < job->chunk ? part->end
                                               : begin + job->chunk);
  }
  atomic_store_explicit(&job->isExhausted, true, memory_order_relaxed);
}

static void *work(void *argument) {
  int thread = (int)(intptr_t)argument;
  weftEnter();
  for (;;) {
    uint32_t seen = atomic_load(&news);
    lock(&pool.mutex);
    bool isClosed = pool.isClosed;
    Job *job = pool.jobs;
    while (job && (thread >= job->numThreads || atomic_load(&job->isExhausted)))
      job = job->next;
    if (job)
      atomic_fetch_add(&job->helpers, 1);
    unlock(&pool.mutex);

    if (job) {
      runChunks(job, thread);
      // The job may be gone at once. A wake at its address then does no harm.
      if (atomic_fetch_sub(&job->helpers, 1) == (callerSleeps | 1))
        wake(&job->helpers, 1);
    } else if (isClosed) {
      return NULL;
    } else if (!spinWhile(&news, seen, WorkerSpinNanoseconds)) {
      atomic_fetch_add(&numSleepers, 1);
      sleepWhile(&news, seen);
      atomic_fetch_sub(&numSleepers, 1);
    }
  }
}

/// Needs the mutex. If the system has no more threads, loops make do with
/// fewer.
static void startWorkers(int count) {
  // The host's signals are for its own threads, except for faults: SIGILL,
  // SIGTRAP, SIGBUS, SIGFPE and SIGSEGV.
  Opaque signals = {{~UINT64_C(0x4D8)}};
  Opaque old;
  pthread_sigmask(SetSignalMask, &signals, &old);
  Opaque attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, WorkerStackBytes);
  while (pool.numWorkers < count &&
         pthread_create(&pool.workers[pool.numWorkers], &attributes, work,
                        (void *)(intptr_t)(pool.numWorkers + 1)) == 0)
    ++pool.numWorkers;
  pthread_attr_destroy(&attributes);
  pthread_sigmask(SetSignalMask, &old, NULL);
}

static void lockPool(void) { lock(&pool.mutex); }
static void unlockPool(void) { unlock(&pool.mutex); }

/// The child of a fork has none of the other threads.
static void forgetThreads(void) {
  pool.jobs = NULL;
  pool.numWorkers = 0;
  atomic_store(&numSleepers, 0);
  atomic_store(&pool.mutex, Unlocked);
}

__attribute__((constructor)) static void openPool(void) {
  pthread_atfork(lockPool, unlockPool, forgetThreads);
}

/// The workers must end before their code is unloaded.
__attribute__((destructor)) static void closePool(void) {
  lock(&pool.mutex);
  pool.isClosed = true;
  int numWorkers = pool.numWorkers;
  pool.numWorkers = 0;
  unlock(&pool.mutex);
  tellWorkers();
  for (int worker = 0; worker < numWorkers; ++worker)
    pthread_join(pool.workers[worker], NULL);
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

static long findDefaultThreads(void) {
  // Of a list for nested loops, the first number counts.
  const char *text = getenv("OMP_NUM_THREADS");
  long count = text ? strtol(text, NULL, 10) : 0;
  if (count > 0)
    return count;
  uint64_t cores[128] = {0};
  sched_getaffinity(0, sizeof(cores), cores);
  count = 0;
  for (size_t word = 0; word < sizeof(cores) / sizeof(cores[0]); ++word)
    count += __builtin_popcountll(cores[word]);
  return count > 0 ? count : 1;
}

static int getThreads(const weft_host *host) {
  // Threads that race here all store the same answer.
  static _Atomic long byDefault;
  long count = host->threads > 0 ? host->threads : atomic_load(&byDefault);
  if (count == 0)
    atomic_store(&byDefault, count = findDefaultThreads());
  return count < WeftMaxThreads ? (int)count : WeftMaxThreads;
}

static void runOnPool(int numThreads, int64_t count, weft_task task,
                      void *closure) {
  int numParts = numThreads < MaxParts ? numThreads : MaxParts;
  Part parts[numParts];
  int64_t begin = 0;
  for (int part = 0; part < numParts; ++part) {
    atomic_init(&parts[part].next, begin);
    begin += count / numParts + (part < count % numParts);
    parts[part].end = begin;
  }
  int64_t chunk = count / ((int64_t)numThreads * WeftChunksPerThread);
  Job job = {.task = task,
             .closure = closure,
             .chunk = chunk > 0 ? chunk : 1,
             .parts = parts,
             .numParts = numParts,
             .numThreads = numThreads};

  lock(&pool.mutex);
  if (pool.numWorkers < numThreads - 1 && !pool.isClosed)
    startWorkers(numThreads - 1);
  job.next = pool.jobs;
  pool.jobs = &job;
  unlock(&pool.mutex);
  tellWorkers();

  runChunks(&job, 0);

  lock(&pool.mutex);
  Job **link = &pool.jobs;
  while (*link != &job)
    link = &(*link)->next;
  *link = job.next;
  unlock(&pool.mutex);
  waitForHelpers(&job);
}

typedef struct {
  weft_task task;
  void *closure;
} Loop;

/// The host's threads have a floating-point mode of their own.
static void runForHost(void *closure, int64_t begin, int64_t end) {
  const Loop *loop = closure;
  uint64_t mode = weftEnter();
  loop->task(loop->closure, begin, end);
  weftLeave(mode);
}

void weftParallelFor(const weft_host *host, int64_t count, weft_task task,
                     void *closure) {
  if (count > 1 && host->parallel_for) {
    Loop loop = {task, closure};
    host->parallel_for(host->user, count, runForHost, &loop);
    return;
  }
  int numThreads = getThreads(host);
  if (count > 1 && numThreads > 1)
    runOnPool(count < numThreads ? (int)count : numThreads, count, task,
              closure);
  else if (count > 0)
    task(closure, 0, count);
}
