// PyTorch's product of a batch with one matrix, which it repeats for each item.

// The plan is for one item, so tasks split that. The matrix is packed once.
// RUN: weft-compile %s --triple x86_64-linux-gnu --cpu haswell -o %t.mlir 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK
// RUN: FileCheck %s < %t.mlir
// REMARK: 'arg0' has no estimate, so it is scheduled as if it were a batch of 1
// CHECK-NOT:  schedule.parallel d0{{$}}
// CHECK:      schedule.stage @"repeated/packed" {
// CHECK-NEXT:   schedule.compute_root
// CHECK-NOT:  schedule.parallel d0{{$}}

// DEFINE: %{run} = weft-run %s --feed 'arg0=[[1], [2], [3]]'
// RUN: %{run} | FileCheck %s --check-prefix=VALUES
// RUN: %{run} %t.mlir --schedule kept | FileCheck %s --check-prefix=VALUES
// VALUES{LITERAL}: = [34720.0, 69440.0, 104160.0]
func.func @layer(%scales: tensor<?x1xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %scales, %c0 : tensor<?x1xf32>
  %x = tensor.generate %n {
  ^bb0(%item: index, %row: index, %term: index):
    %scale = tensor.extract %scales[%item, %c0] : tensor<?x1xf32>
    tensor.yield %scale : f32
  } : tensor<?x512x64xf32>
  %weights = tensor.generate {
  ^bb0(%term: index, %column: index):
    %place = arith.addi %term, %column : index
    %whole = arith.index_cast %place : index to i32
    %real = arith.sitofp %whole : i32 to f32
    tensor.yield %real : f32
  } : tensor<64x512xf32>
  %copies = tensor.empty(%n) : tensor<?x64x512xf32>
  %repeated = linalg.broadcast ins(%weights : tensor<64x512xf32>) outs(%copies : tensor<?x64x512xf32>) dimensions = [0] loc("repeated")
  %zero = arith.constant 0.0 : f32
  %zeros = tensor.splat %zero[%n] : tensor<?x512x512xf32>
  %y = linalg.batch_matmul ins(%x, %repeated : tensor<?x512x64xf32>, tensor<?x64x512xf32>)
      outs(%zeros : tensor<?x512x512xf32>) -> tensor<?x512x512xf32>
  %lows = tensor.splat %zero[%n] : tensor<?xf32>
  %peaks = linalg.reduce {arith.maximumf} ins(%y : tensor<?x512x512xf32>) outs(%lows : tensor<?xf32>) dimensions = [1, 2]
  return %peaks : tensor<?xf32>
}
