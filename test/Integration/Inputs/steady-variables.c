#include "libg.h"

#include <stdio.h>

// More than the library keeps blocks for.
enum { NumStates = 12 };

int main(void) {
  weft_g_state *states[NumStates] = {0};
  int32_t weights[NumStates][2] = {{0}}, x = 1, out[2];
  const int64_t shape[] = {2};
  int runs = 0, wrong = 0;
  for (int round = 0; round < NumStates; ++round) {
    for (int step = 0; step < NumStates; ++step) {
      int i = step % (round + 1);
      weft_tensor value = {weights[i], WEFT_I32, 1, shape, NULL};
      int change = states[i] ? runs % 7 : 0;
      if (change < 3)
        weights[i][1] = runs + 1;
      if (change == 0) {
        weft_g_state_destroy(states[i]);
        states[i] = weft_g_state_create();
      }
      if (change < 2)
        weft_g_state_set(states[i], "w", &value, NULL);
      else if (change == 2)
        weft_g_store(&value, states[i], NULL);
      weft_g_run(&(weft_tensor){&x, WEFT_I32, 0, NULL, NULL},
                 &(weft_tensor){out, WEFT_I32, 1, shape, NULL}, states[i],
                 NULL);
      wrong += out[1] != weights[i][1] * weights[i][1];
      ++runs;
    }
  }
  for (int i = 0; i < NumStates; ++i)
    weft_g_state_destroy(states[i]);
  printf("%d runs, %d wrong\n", runs, wrong);
  return 0;
}
