// The stand-in cannot run PTX. It takes each kernel for one that adds up
// matrices of i32 into its last, and the tests' graphs have no others.

#include "StandIn.h"

#include <pthread.h>
#include <string.h>

/// A memref's descriptor, as the parameters spell it.
typedef struct {
  int64_t allocated, aligned, offset, rows, columns, rowStride, columnStride;
} Matrix;

static int32_t *getElement(const Matrix *matrix, int64_t row, int64_t column) {
  int64_t index =
      matrix->offset + row * matrix->rowStride + column * matrix->columnStride;
  int32_t *element = standInReach(matrix->aligned + 4 * index, 4);
  REQUIRE(element);
  return element;
}

static void runKernel(const int64_t *words) {
  Matrix matrices[8];
  size_t count = 0;
  for (size_t i = 0; i + 7 <= StandInMaxWords; ++i) {
    if (!standInReach(words[i], 0))
      continue;
    REQUIRE(count < 8);
    memcpy(&matrices[count++], &words[i], sizeof(Matrix));
    i += 6;
  }

  REQUIRE(count >= 2);
  const Matrix *result = &matrices[count - 1];
  for (int64_t row = 0; row < result->rows; ++row) {
    for (int64_t column = 0; column < result->columns; ++column) {
      int32_t sum = 0;
      for (const Matrix *term = matrices; term != result; ++term)
        sum += *getElement(term, row, column);
      *getElement(result, row, column) = sum;
    }
  }
}

typedef struct Job {
  StandInWork work;
  void *stream;
  pthread_t thread;
  struct Job *next;
} Job;

static Job *jobs;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

void standInSubmit(void *stream, StandInWork work) {
  pthread_mutex_lock(&mutex);
  Job **link = &jobs;
  while (*link)
    link = &(*link)->next;
  *link = malloc(sizeof(Job));
  **link = (Job){work, stream, pthread_self(), NULL};
  pthread_mutex_unlock(&mutex);
}

static void finish(bool takesAll, void *stream) {
  pthread_mutex_lock(&mutex);
  for (Job **link = &jobs, *job = NULL; (job = *link);) {
    if (!takesAll && job->stream != stream) {
      link = &job->next;
      continue;
    }
    const StandInWork *work = &job->work;
    if (work->kernel)
      runKernel(work->words);
    for (size_t i = 0; i < work->bytes; ++i)
      work->target[i] =
          work->source ? work->source[i] : ((const char *)work->words)[i % 4];
    *link = job->next;
    free(job);
  }
  pthread_mutex_unlock(&mutex);
}

void standInFinish(void *stream) { finish(false, stream); }
void standInFinishAll(void) { finish(true, NULL); }

bool standInIsBusy(void) {
  pthread_mutex_lock(&mutex);
  Job *job = jobs;
  while (job && !pthread_equal(job->thread, pthread_self()))
    job = job->next;
  pthread_mutex_unlock(&mutex);
  return job;
}
