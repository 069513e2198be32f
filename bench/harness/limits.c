// Measures what this machine can do at best, with THREADS threads.
//
//   limits THREADS                         prints the flops per second of FMAs.
//   limits THREADS READ_BYTES WRITE_BYTES  prints the seconds of one pass that
//                                          reads and writes that much memory.

#define _GNU_SOURCE
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#if defined(__AVX512F__)
#include <immintrin.h>
#define VECTOR_BYTES 64
#define STORE_PAST_CACHE(to, value) _mm512_stream_ps((float *)(to), value)
#elif defined(__AVX__)
#include <immintrin.h>
#define VECTOR_BYTES 32
#define STORE_PAST_CACHE(to, value) _mm256_stream_ps((float *)(to), value)
#elif defined(__SSE__)
#include <immintrin.h>
#define VECTOR_BYTES 16
#define STORE_PAST_CACHE(to, value) _mm_stream_ps((float *)(to), value)
#else
#define VECTOR_BYTES 16
#define STORE_PAST_CACHE(to, value) (*(to) = (value))
#endif

typedef float Vector __attribute__((vector_size(VECTOR_BYTES)));
typedef int Bits __attribute__((vector_size(VECTOR_BYTES)));

enum {
  Lanes = VECTOR_BYTES / sizeof(float),
  // Enough to hide the latency of an FMA, and few enough for 16 registers.
  Chains = 12,
  FmaSteps = 1 << 20,
  BlockVectors = 256 / VECTOR_BYTES,
  HugePageBytes = 2 << 20,
};

typedef struct {
  Vector vectors[BlockVectors];
} Block;

static long threads;
static Block *input, *output;
static size_t inputBlocks, outputBlocks;

// How a pass goes over memory. Which way is fastest depends on the sizes.
static long streams;
static bool pastCache;

static void (*task)(long thread);
static atomic_long started, finished;

static volatile float opaque = 0.5f;

static void multiplyAndAdd(long thread) {
  (void)thread;
  Vector factor = (Vector){0} + opaque, term = (Vector){0} + opaque;
  Vector chains[Chains];
  for (int k = 0; k < Chains; ++k)
    chains[k] = term + (float)k;
  for (int step = 0; step < FmaSteps; ++step)
#pragma GCC unroll 16
    for (int k = 0; k < Chains; ++k)
      chains[k] = chains[k] * factor + term;
  for (int k = 0; k < Chains; ++k) {
    volatile Vector kept = chains[k];
    (void)kept;
  }
}

// Reads and writes advance together, as in a pipeline that fuses all its
// stages.
static void passOverMemory(long thread) {
  const size_t parts = threads * streams, first = thread * streams;
  const size_t reads = inputBlocks / parts, writes = outputBlocks / parts;
  const size_t count = streams;
  const bool nontemporal = pastCache;
  const Block *from = input + first * reads;
  Block *to = output + first * writes;
  Bits seen[BlockVectors] = {{0}};
  for (size_t read = 0, written = 0; read < reads || written < writes;) {
    if (read < reads && read * writes <= written * reads) {
      for (size_t s = 0; s < count; ++s)
#pragma GCC unroll 16
        for (int k = 0; k < BlockVectors; ++k)
          seen[k] ^= (Bits)from[s * reads + read].vectors[k];
      ++read;
      continue;
    }
    for (size_t s = 0; s < count; ++s)
#pragma GCC unroll 16
      for (int k = 0; k < BlockVectors; ++k) {
        Vector *place = &to[s * writes + written].vectors[k];
        if (nontemporal)
          STORE_PAST_CACHE(place, (Vector)seen[k]);
        else
          *place = (Vector)seen[k];
      }
    ++written;
  }
}

// Workers poll, so that no time goes to waking them.
static void *work(void *thread) {
  for (long done = 0;; ++done) {
    while (started == done)
      sched_yield();
    task((long)thread);
    ++finished;
  }
  return NULL;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

static double bestSeconds(void (*timed)(long thread)) {
  task = timed;
  double best = INFINITY, deadline = now() + 0.1;
  for (int runs = 0; runs < 4 || now() < deadline; ++runs) {
    finished = 0;
    double start = now();
    ++started;
    task(0);
    while (finished < threads - 1)
      sched_yield();
    best = fmin(best, now() - start);
  }
  return best;
}

static void fail(const char *message) {
  fprintf(stderr, "error: %s\n", message);
  exit(1);
}

// With huge pages, which NumPy asks for too.
static Block *allocate(size_t blocks) {
  size_t bytes = (blocks * sizeof(Block) / HugePageBytes + 1) * HugePageBytes;
  Block *memory = aligned_alloc(HugePageBytes, bytes);
  if (!memory)
    fail("out of memory");
  madvise(memory, bytes, MADV_HUGEPAGE);
  return memset(memory, 1, bytes);
}

int main(int argc, char **argv) {
  if ((argc != 2 && argc != 4) || (threads = atol(argv[1])) < 1)
    fail("usage: limits THREADS [READ_BYTES WRITE_BYTES]");
  for (long thread = 1; thread < threads; ++thread) {
    pthread_t worker;
    if (pthread_create(&worker, NULL, work, (void *)thread))
      fail("cannot start a thread");
  }
  if (argc == 2) {
    double flops = 2.0 * Lanes * Chains * FmaSteps * threads;
    printf("%g\n", flops / bestSeconds(multiplyAndAdd));
    return 0;
  }
  input = allocate(inputBlocks = atol(argv[2]) / sizeof(Block));
  output = allocate(outputBlocks = atol(argv[3]) / sizeof(Block));
  double best = INFINITY;
  for (streams = 1; streams <= 3; streams += 2)
    for (int nontemporal = 0; nontemporal < 2; ++nontemporal) {
      pastCache = nontemporal;
      best = fmin(best, bestSeconds(passOverMemory));
    }
  printf("%g\n", best);
  return 0;
}
