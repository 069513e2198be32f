// PyTorch's softmax: a maximum whose position is never used, and a sum that keeps
// its dimension. Vectors run along the rows of both.

// RUN: weft-compile %s --triple x86_64-linux-gnu --cpu haswell -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// CHECK-DAG: schedule.rfactor {{.*}} as @"sum_update/lanes"
// CHECK-DAG: schedule.rfactor {{.*}} as @"maximum_update/lanes"

// DEFINE: %{run} = weft-run %s --feed arg0=3
// RUN: %{run} | FileCheck %s --check-prefix=VALUES
// RUN: %{run} --target gpu-sim | FileCheck %s --check-prefix=VALUES
// VALUES{LITERAL}: = [[-1498500.0], [-1498500.0]]
func.func @rows(%step: tensor<f32>) -> tensor<2x1xf32> {
  %scale = tensor.extract %step[] : tensor<f32>
  %x = tensor.generate {
  ^bb0(%i: index, %j: index):
    %place = arith.addi %i, %j : index
    %whole = arith.index_cast %place : index to i32
    %real = arith.sitofp %whole : i32 to f32
    %value = arith.mulf %real, %scale : f32
    tensor.yield %value : f32
  } : tensor<2x1000xf32>
  %least = arith.constant dense<0xFF800000> : tensor<2xf32>
  %nowhere = arith.constant dense<0> : tensor<2xi64>
  %largest, %where = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"], graph.name = "maximum"}
      ins(%x : tensor<2x1000xf32>) outs(%least, %nowhere : tensor<2xf32>, tensor<2xi64>) {
  ^bb0(%value: f32, %old: f32, %place: i64):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i64
    %new = arith.maximumf %value, %old : f32
    %wins = arith.cmpf ogt, %value, %old : f32
    %best = arith.select %wins, %here, %place : i64
    linalg.yield %new, %best : f32, i64
  } -> (tensor<2xf32>, tensor<2xi64>)
  %zeros = arith.constant dense<0.0> : tensor<2x1xf32>
  %sums = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, 0)>],
      iterator_types = ["parallel", "reduction"], graph.name = "sum"}
      ins(%x, %largest : tensor<2x1000xf32>, tensor<2xf32>) outs(%zeros : tensor<2x1xf32>) {
  ^bb0(%value: f32, %top: f32, %old: f32):
    %rest = arith.subf %value, %top : f32
    %new = arith.addf %rest, %old : f32
    linalg.yield %new : f32
  } -> tensor<2x1xf32>
  return %sums : tensor<2x1xf32>
}
