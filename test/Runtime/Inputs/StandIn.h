// A stand-in for libcuda.so.1. It aborts on any call that the real driver would
// refuse, and at exit if anything has not been given back. It has two
// devices, and does a stream's work only when something waits for that.
//
//   STAND_IN_LOG=1                 prints each call
//   STAND_IN_CHIP=70               is that old; by default it is sm_90
//   STAND_IN_MEMORY=4096           has that many bytes
//   STAND_IN_FAIL='cuInit 100'     gives that result for each such call

#ifndef WEFT_TEST_RUNTIME_INPUTS_STANDIN_H
#define WEFT_TEST_RUNTIME_INPUTS_STANDIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition)                                                     \
  ((condition) ? (void)0                                                       \
               : (fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__,   \
                          #condition),                                         \
                  abort()))

/// Makes the `count`th call from now fail.
void standInFailAt(int count);

/// Whether that call has been made.
bool standInHasFailed(void);

/// Whether this thread has no context, and has waited for all its kernels.
bool standInIsAtRest(void);

/// Device memory of the test's own, on the GPU with this number.
void *standInAllocate(size_t bytes, int ordinal);
void standInFree(void *address);

/// The host cannot use a device address. This gives one that it can use, or
/// null unless all the bytes lie in one allocation.
void *standInReach(uint64_t address, size_t bytes);

/// Any pointer is a stream, and this one is being captured.
#define STAND_IN_CAPTURED_STREAM ((void *)0xCA97)

enum { StandInMaxWords = 64 };

/// A kernel with its parameters, a copy, or a fill with the first word's four
/// low bytes.
typedef struct {
  /// Where the kernel's declaration starts in the PTX.
  const char *kernel;
  char *target;
  const char *source;
  size_t bytes;
  int64_t words[StandInMaxWords];
} StandInWork;

void standInSubmit(void *stream, StandInWork work);
void standInFinish(void *stream);
void standInFinishAll(void);

/// Whether work that this thread has submitted is left.
bool standInIsBusy(void);

#endif // WEFT_TEST_RUNTIME_INPUTS_STANDIN_H
