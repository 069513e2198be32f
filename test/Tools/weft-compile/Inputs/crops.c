// Runs differences.mlir between all crops of one picture, upright and flipped.
// A call must be refused exactly if its two crops share a pixel.

#include "differences.h"

#include <stdio.h>

enum { height = 5, width = 7 };
static float picture[height][width];

typedef struct {
  int top, left, isFlipped;
  int64_t shape[2], strides[2];
} Crop;

// Returns whether there is a crop with this number.
static int place(Crop *crop, int number, int rows, int columns) {
  int isFlipped = number % 2;
  *crop = (Crop){number / 2 / width,
                 number / 2 % width,
                 isFlipped,
                 {rows, columns},
                 {isFlipped ? -width : width, 1}};
  return crop->top + rows <= height && crop->left + columns <= width;
}

static weft_tensor view(const Crop *crop) {
  int64_t row = crop->top + (crop->isFlipped ? crop->shape[0] - 1 : 0);
  return (weft_tensor){&picture[row][crop->left], WEFT_F32, 2, crop->shape,
                       crop->strides};
}

int main(void) {
  int accepted = 0, refused = 0, wrong = 0;
  for (int rows = 1; rows <= height; ++rows)
    for (int columns = 2; columns <= width; ++columns)
      for (int i = 0; i < 2 * height * width; ++i)
        for (int j = 0; j < 2 * height * width; ++j) {
          Crop a, b;
          if (!place(&a, i, rows, columns) || !place(&b, j, rows, columns - 1))
            continue;
          int overlap = a.top < b.top + rows && b.top < a.top + rows &&
                        a.left < b.left + columns - 1 &&
                        b.left < a.left + columns;
          weft_tensor input = view(&a), out = view(&b);
          weft_status status = weft_differences_run(&input, &out, NULL);
          wrong += status != (overlap ? WEFT_BAD_ARGUMENT : WEFT_OK);
          ++*(overlap ? &refused : &accepted);
        }
  printf("%d accepted, %d refused, %d wrong\n", accepted, refused, wrong);
  return 0;
}
