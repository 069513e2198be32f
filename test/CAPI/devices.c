// Tensors that lie on a GPU are used in place, in the caller's stream.
// RUN: rm -rf %t && mkdir %t && cd %S/../Runtime/Inputs
// RUN: %cc -std=gnu11 -pthread -I%root/runtime/Gpu -shared -fPIC \
// RUN:   StandInDriver.c StandInWork.c -o %t/libcuda.so.1
// RUN: env LD_LIBRARY_PATH=%t STAND_IN_LOG=1 weft-capi-devices sums.mlir \
// RUN:   | FileCheck %s

// CHECK:      start
// CHECK-NOT:  {{Memcpy|Synchronize}}
// CHECK:      cuGraphLaunch
// CHECK-NOT:  {{Memcpy|Synchronize}}
// CHECK:      end

#include "Check.h"

static const DLDevice host = {kDLCPU, 0}, gpu = {kDLCUDA, 1};

static WeftError *add(WeftSession *session, const char *fetch,
                      const DLManagedTensor *a, const DLManagedTensor *b,
                      DLManagedTensor **sum) {
  WeftFeed feeds[] = {{"a", &a->dl_tensor}, {"b", &b->dl_tensor}};
  return weftSessionRun(session, feeds, 2, &fetch, 1, sum);
}

int main(int argc, char **argv) {
  REQUIRE(argc == 2);
  WeftGraph *graph = loadFile(
      argv[1], (WeftOptions){.optLevel = WeftOptLevel1, .target = "cuda"});
  WeftSession *session = newSession(graph);
  int32_t values[] = {1, 2, 3, 4};
  DLTensor numbers =
      denseTensor(values, scalarType(kDLInt, 32), 2, (int64_t[]){2, 2});
  weft_stream stream = {gpu.device_id, argv};
  DLManagedTensor *a, *sum, *next;
  SUCCEEDS(weftTensorCopy(&numbers, gpu, stream.handle, &a));
  SUCCEEDS(weftTensorCopy(&numbers, gpu, stream.handle, &sum));

  // Each run adds `a` four times, and nothing runs until the last copy waits.
  weftSessionSetStream(session, &stream);
  puts("start");
  for (int step = 0; step < 4; ++step) {
    SUCCEEDS(add(session, "long", a, sum, &next));
    sum->deleter(sum);
    sum = next;
    REQUIRE(sum->dl_tensor.device.device_type == kDLCUDA &&
            sum->dl_tensor.device.device_id == 1);
  }
  puts("end");
  SUCCEEDS(weftTensorCopy(&sum->dl_tensor, host, NULL, &next));
  REQUIRE(consume(next, (int32_t[]){17, 34, 51, 68}, sizeof(values)));

  FAILS(add(session, "mix", a, a, &next), WeftErrorInvalidArgument,
        "the CPU needs it");
  stream.device = 0;
  weftSessionSetStream(session, &stream);
  FAILS(add(session, "long", a, a, &next), WeftErrorInvalidArgument,
        "is on GPU 1, but the run is on GPU 0");

  // Without a stream, a run follows its tensors. Results outlive the session.
  weftSessionSetStream(session, NULL);
  sum->deleter(sum);
  SUCCEEDS(add(session, "pure", a, a, &sum));
  weftSessionDestroy(session);
  weftGraphDestroy(graph);
  SUCCEEDS(weftTensorCopy(&sum->dl_tensor, host, NULL, &next));
  REQUIRE(consume(next, (int32_t[]){3, 6, 9, 12}, sizeof(values)));
  sum->deleter(sum);
  a->deleter(a);
  return 0;
}
