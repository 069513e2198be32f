// RUN: mlir-opt %s --lower-affine | weft-opt --weft-shift-divisions | FileCheck %s

// CHECK-LABEL: func.func @divide
// CHECK: %[[EIGHTH:.*]] = arith.shrsi %arg0, %c3
// CHECK-NOT: arith.shrsi
// CHECK: return %[[EIGHTH]]
func.func @divide(%x: index) -> (index, index) {
  %eighth = affine.apply affine_map<(x) -> (x floordiv 8)>(%x)
  %sixth = affine.apply affine_map<(x) -> (x floordiv 6)>(%x)
  return %eighth, %sixth : index, index
}
