// The layouts and element types of DLPack.
// RUN: weft-capi-tensors %S/Inputs/tensors.mlir 2>&1 | count 0

#include "Check.h"

#include <sys/mman.h>
#include <unistd.h>

static DLTensor cubeTensor(void *data, int64_t *shape) {
  return denseTensor(data, scalarType(kDLInt, 16), 3, shape);
}

static bool hasType(const DLManagedTensor *result, int code, int bits) {
  DLDataType type = result->dl_tensor.dtype;
  return type.code == code && type.bits == bits && type.lanes == 1;
}

/// Feeds a view of the numbers from 0, which begin `skew` bytes into a buffer.
static void checkView(WeftSession *session, int64_t *shape, int64_t *strides,
                      int first, int skew) {
  int16_t buffer[201], expected[200];
  for (int16_t i = 0; i < 200; ++i)
    memcpy((char *)&buffer[i] + skew, &i, sizeof(i));
  size_t count = 0;
  for (int z = 0; z < shape[0]; ++z)
    for (int y = 0; y < shape[1]; ++y)
      for (int x = 0; x < shape[2]; ++x)
        expected[count++] =
            first + z * strides[0] + y * strides[1] + x * strides[2];

  DLTensor view = cubeTensor(buffer, shape);
  // Memory that is pinned for a GPU is still the host's.
  view.device.device_type = skew ? kDLCUDAHost : kDLCPU;
  view.strides = strides;
  view.byte_offset = first * sizeof(int16_t) + skew;
  DLManagedTensor *result;
  SUCCEEDS(runOne(session, "cube", &view, "cube", &result));
  const DLTensor *dense = &result->dl_tensor;
  REQUIRE(dense->device.device_type == kDLCPU && dense->byte_offset == 0);
  REQUIRE(dense->ndim == 3 && !memcmp(dense->shape, shape, 3 * sizeof(*shape)));
  REQUIRE(dense->strides[0] == shape[1] * shape[2] &&
          dense->strides[1] == shape[2] && dense->strides[2] == 1);
  REQUIRE((uintptr_t)dense->data % 64 == 0);
  REQUIRE(consume(result, expected, count * sizeof(int16_t)));
}

static void testStrides(WeftSession *session) {
  int64_t shapes[][3] = {{2, 3, 4}, {2, 1, 4}, {2, 3, 1}, {1, 1, 1}};
  // Dense, cropped twice, transposed, sampled, reversed and broadcast.
  int64_t strides[][3] = {{12, 4, 1}, {20, 4, 1},    {30, 6, 1}, {1, 2, 6},
                          {24, 8, 2}, {-12, -4, -1}, {0, 0, 1},  {1, 0, 0}};
  for (int i = 0; i < 4; ++i)
    for (int j = 0; j < 8; ++j)
      for (int skew = 0; skew < 2; ++skew)
        checkView(session, shapes[i], strides[j], 50, skew);
}

static void testEmpty(WeftSession *session) {
  DLTensor empty = cubeTensor(NULL, (int64_t[]){2, 0, 4});
  DLManagedTensor *result;
  SUCCEEDS(runOne(session, "cube", &empty, "cube", &result));
  REQUIRE(result->dl_tensor.shape[2] == 4 && consume(result, "", 0));
}

/// Only the first element's page can be read, so a copy would crash.
static void testBorrowing(WeftSession *session) {
  int64_t page = sysconf(_SC_PAGESIZE);
  int16_t *data = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(data != MAP_FAILED);
  data[0] = 42;
  REQUIRE(!mprotect(data, 2 * page, PROT_NONE));
  REQUIRE(!mprotect(data, page, PROT_READ));

  DLTensor cube = cubeTensor(data, (int64_t[]){2, 1, page / 2});
  int64_t *layouts[] = {NULL, (int64_t[]){page / 2, 77, 1}};
  for (int i = 0; i < 2; ++i) {
    cube.strides = layouts[i];
    DLManagedTensor *result;
    SUCCEEDS(runOne(session, "cube", &cube, "first", &result));
    REQUIRE(consume(result, data, sizeof(*data)));
  }
  munmap(data, 2 * page);
}

static void testTypes(WeftSession *session) {
  DLManagedTensor *result;
  uint8_t flags[] = {0, 1, 2, 255};
  for (int64_t size = 2; size <= 4; size += 2) {
    DLTensor value = denseTensor(flags, scalarType(WEFT_DL_BOOL, 8), 1, &size);
    SUCCEEDS(runOne(session, "flags", &value, "flipped", &result));
    REQUIRE(hasType(result, WEFT_DL_BOOL, 8));
    REQUIRE(consume(result, (uint8_t[]){1, 0, 0, 0}, size));
  }
  REQUIRE(flags[3] == 255);

  // Each of these is 1.5.
  uint16_t half = 0x3E00, brain = 0x3FC0;
  DLTensor floats[] = {
      denseTensor(&half, scalarType(kDLFloat, 16), 0, NULL),
      denseTensor(&brain, scalarType(kDLBfloat, 16), 0, NULL),
      denseTensor(&(double){1.5}, scalarType(kDLFloat, 64), 0, NULL)};
  for (int i = 0; i < 3; ++i) {
    SUCCEEDS(runOne(session, "half", &floats[i], "half", &result));
    REQUIRE(hasType(result, kDLFloat, 16) && consume(result, &half, 2));
    SUCCEEDS(runOne(session, "half", &floats[i], "brain", &result));
    REQUIRE(hasType(result, kDLBfloat, 16) && consume(result, &brain, 2));
  }

  int32_t number = 255;
  DLTensor wide = intTensor(&number, NULL);
  SUCCEEDS(runOne(session, "byte", &wide, "byte", &result));
  REQUIRE(hasType(result, kDLUInt, 8) && consume(result, "\xFF", 1));
  number = 256;
  FAILS(runOne(session, "byte", &wide, "byte", &result), WeftErrorWrongType,
        "256, which does not fit");
}

int main(int argc, char **argv) {
  REQUIRE(argc == 2);
  WeftGraph *graph = loadFile(argv[1], (WeftOptions){0});
  WeftSession *session = newSession(graph);
  testStrides(session);
  testEmpty(session);
  testBorrowing(session);
  testTypes(session);
  weftSessionDestroy(session);
  weftGraphDestroy(graph);
  return 0;
}
