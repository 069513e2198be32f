#include "g.h"

#include <stdio.h>

int main(void) {
  int32_t seed = 3, out[9 * 19];
  const int64_t shape[] = {9, 19};
  weft_status status =
      weft_g_run(&(weft_tensor){&seed, WEFT_I32, 0, NULL, NULL},
                 &(weft_tensor){out, WEFT_I32, 2, shape, NULL}, NULL);
  for (int i = 0; i < 9 * 19; ++i)
    printf("%d\n", out[i]);
  return (int)status;
}
