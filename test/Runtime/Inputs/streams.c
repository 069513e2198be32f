// Runs sums.mlir on the caller's devices and streams. Each argument is a step.

#include "StandIn.h"
#include "sums.h"

#include <string.h>

enum { Size = 6, Bytes = 4 * Size };

static int64_t shape[] = {2, 3};
static weft_error error;

static int32_t *reach(const weft_tensor *tensor) {
  return standInReach((uint64_t)tensor->data, Bytes);
}

static weft_tensor create(int32_t value, int device) {
  weft_tensor tensor = {standInAllocate(Bytes, device), WEFT_I32, 2, shape,
                        NULL};
  for (int i = 0; i < Size; ++i)
    reach(&tensor)[i] = value;
  return tensor;
}

static bool report(weft_status status) {
  if (status != WEFT_OK)
    printf("%d %s\n", status, error.message);
  return status == WEFT_OK;
}

/// Feeds the result of one run to the next, with no wait between them.
static void chain(weft_stream stream, int runs) {
  weft_tensor a = create(1, stream.device),
              sums[] = {create(0, stream.device), create(0, stream.device)};
  weft_sums_use_stream(&stream);
  bool hasRun = true;
  for (int i = 0; i < runs && hasRun; ++i)
    hasRun =
        report(weft_sums_chain(&a, &sums[i % 2], &sums[1 - i % 2], &error));
  weft_sums_use_stream(NULL);
  REQUIRE(standInIsBusy() == hasRun);
  standInFinish(stream.handle);
  REQUIRE(standInIsAtRest());
  REQUIRE(!hasRun || reach(&sums[runs % 2])[Size - 1] == 4 * runs);
  standInFree(a.data);
  standInFree(sums[0].data);
  standInFree(sums[1].data);
}

/// The scratch memory of a run that is still to happen serves no other stream.
static void interleave(void) {
  weft_tensor in[] = {create(1, 0), create(10, 0)},
              out[] = {create(0, 0), create(0, 0)};
  for (int i = 0; i < 2; ++i) {
    weft_sums_use_stream(&(weft_stream){0, &in[i]});
    REQUIRE(report(weft_sums_kernels(&in[i], &in[i], &out[i], &error)));
  }
  weft_sums_use_stream(NULL);
  for (int i = 1; i >= 0; --i) {
    standInFinish(&in[i]);
    REQUIRE(*reach(&out[i]) == 3 * *reach(&in[i]));
    standInFree(in[i].data);
    standInFree(out[i].data);
  }
}

static void passToHost(void) {
  int32_t count = 3, values[3];
  int64_t size = 3;
  weft_tensor onHost = {&count, WEFT_I32, 0, NULL, NULL}, onDevice = onHost;
  weft_tensor out = {values, WEFT_I32, 1, &size, NULL}, deviceOut = out;
  deviceOut.data = onDevice.data = standInAllocate(Bytes, 0);
  report(weft_sums_plain(&onDevice, &out, &error));
  report(weft_sums_plain(&onHost, &deviceOut, &error));
  report(weft_sums_plain_shapes(&onDevice, &size, &error));
  REQUIRE(report(weft_sums_plain(&onHost, &out, &error)) && values[2] == 2);
  standInFree(onDevice.data);
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; ++i) {
    puts(argv[i]);
    int runs = 0, device = 0;
    if (sscanf(argv[i], "%d-on-%d", &runs, &device) == 2)
      chain((weft_stream){device, argv}, runs);
    else if (strcmp(argv[i], "captured") == 0)
      chain((weft_stream){0, STAND_IN_CAPTURED_STREAM}, 1);
    else if (strcmp(argv[i], "interleaved") == 0)
      interleave();
    else
      passToHost();
  }
  puts("exit");
  return 0;
}
