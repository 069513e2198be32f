#include "libcache.h"

#include <stdio.h>

int main(void) {
  weft_cache_state *state = weft_cache_state_create();
  const int64_t one[] = {1}, shape[] = {4, 1};
  // The position, the row and the key. The second key is out of bounds.
  int32_t steps[][3] = {{1, 5, 1}, {1, 6, 9}, {3, 7, 1}};
  int32_t found = 0, rows[4];
  for (int i = 0; i < 3; ++i) {
    int32_t value = 0;
    weft_status status = weft_cache_run(
        &(weft_tensor){&steps[i][0], WEFT_I32, 0, NULL, NULL},
        &(weft_tensor){&steps[i][1], WEFT_I32, 1, one, NULL},
        &(weft_tensor){&steps[i][2], WEFT_I32, 1, one, NULL},
        &(weft_tensor){&value, WEFT_I32, 0, NULL, NULL}, state, NULL);
    found = status == WEFT_OK ? value : found;
    weft_cache_state_get(state, "rows",
                         &(weft_tensor){rows, WEFT_I32, 2, shape, NULL}, NULL);
    printf("status %d, value %d, rows %d %d %d %d\n", status, found, rows[0],
           rows[1], rows[2], rows[3]);
  }
  weft_cache_state_destroy(state);
  return 0;
}
