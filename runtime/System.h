//===- System.h - What the runtime needs of Linux's C library -----*- C -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The runtime is built for each architecture that Weft compiles for, and so
// cannot use this machine's headers. Both architectures agree on all but one
// number.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_SYSTEM_H
#define WEFT_RUNTIME_SYSTEM_H

#include <stddef.h>
#include <stdint.h>

void *aligned_alloc(size_t alignment, size_t bytes);
void free(void *block);
int madvise(void *address, size_t bytes, int advice);
enum { AdviseDontNeed = 4, AdviseHugePages = 14 };

int open(const char *path, int flags, ...);
enum { OpenCloseOnExec = 02000000 };
long pread(int file, void *target, size_t bytes, long offset);
int close(int file);
long getrandom(void *target, size_t bytes, unsigned flags);

void *memcpy(void *target, const void *source, size_t bytes);
void *memset(void *target, int byte, size_t bytes);
int strcmp(const char *lhs, const char *rhs);
int vsnprintf(char *text, size_t bytes, const char *format,
              __builtin_va_list values);
int snprintf(char *text, size_t bytes, const char *format, ...);
char *getenv(const char *name);
long strtol(const char *text, char **end, int base);
unsigned long getauxval(unsigned long type);
enum { AuxPageBytes = 6, AuxHwcap = 16, AuxHwcap2 = 26 };

typedef struct {
  int64_t seconds, nanoseconds;
} Time;
int clock_gettime(int clock, Time *time);
enum { ClockMonotonic = 1 };

/// Large enough for a `pthread_attr_t`, a `sigset_t` or a `cpu_set_t`.
typedef struct {
  uint64_t words[16];
} Opaque;
typedef unsigned long Thread;
int pthread_attr_init(Opaque *attributes);
int pthread_attr_setstacksize(Opaque *attributes, size_t bytes);
int pthread_attr_destroy(Opaque *attributes);
int pthread_create(Thread *thread, const Opaque *attributes,
                   void *(*start)(void *), void *argument);
int pthread_join(Thread thread, void **result);
int pthread_atfork(void (*before)(void), void (*inParent)(void),
                   void (*inChild)(void));
int pthread_sigmask(int how, const Opaque *signals, Opaque *old);
enum { SetSignalMask = 2 };
int sched_getaffinity(int process, size_t bytes, void *cores);
int sched_yield(void);

long syscall(long number, ...);
#if defined(__x86_64__)
enum { FutexCall = 202 };
#elif defined(__aarch64__)
enum { FutexCall = 98 };
#else
#error "the runtime supports x86-64 and AArch64"
#endif
enum { FutexWaitPrivate = 128, FutexWakePrivate = 129 };

#endif // WEFT_RUNTIME_SYSTEM_H
