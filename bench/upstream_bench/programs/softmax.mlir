// A softmax of each row. Without these flags, LLVM would not vectorize the maximum,
// and the C library's vector `exp` would not be accurate enough.

!x = tensor<2048x1024xf32>
!r = tensor<2048xf32>
#point = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>

func.func @f(%x: tensor<2048x1024xf32>) -> tensor<2048x1024xf32> {
  %zero = arith.constant 0.0 : f32
  %least = arith.constant -3.0e38 : f32
  %empty = tensor.empty() : !x
  %column = tensor.empty() : !r
  %lows = linalg.fill ins(%least : f32) outs(%column : !r) -> !r
  %peaks = linalg.generic {indexing_maps = [#point, #row],
      iterator_types = ["parallel", "reduction"]}
      ins(%x : !x) outs(%lows : !r) {
  ^bb0(%v: f32, %old: f32):
    %new = arith.maxnumf %v, %old fastmath<nnan,nsz> : f32
    linalg.yield %new : f32
  } -> !r
  %weights = linalg.generic {indexing_maps = [#point, #row, #point],
      iterator_types = ["parallel", "parallel"]}
      ins(%x, %peaks : !x, !r) outs(%empty : !x) {
  ^bb0(%v: f32, %peak: f32, %unused: f32):
    %gap = arith.subf %v, %peak : f32
    %e = math.exp %gap fastmath<afn,ninf> : f32
    linalg.yield %e : f32
  } -> !x
  %zeros = linalg.fill ins(%zero : f32) outs(%column : !r) -> !r
  %sums = linalg.generic {indexing_maps = [#point, #row],
      iterator_types = ["parallel", "reduction"]}
      ins(%weights : !x) outs(%zeros : !r) {
  ^bb0(%v: f32, %old: f32):
    %new = arith.addf %v, %old : f32
    linalg.yield %new : f32
  } -> !r
  %y = linalg.generic {indexing_maps = [#point, #row, #point],
      iterator_types = ["parallel", "parallel"]}
      ins(%weights, %sums : !x, !r) outs(%empty : !x) {
  ^bb0(%v: f32, %sum: f32, %unused: f32):
    %share = arith.divf %v, %sum : f32
    linalg.yield %share : f32
  } -> !x
  return %y : !x
}
