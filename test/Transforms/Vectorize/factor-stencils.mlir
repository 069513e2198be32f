// RUN: weft-opt %s --weft-factor-stencils --cse | FileCheck %s

!ints = vector<4xi32>
!floats = vector<4xf32>

// 2 a[0] + 4 b[0] - 3 a[1] - 6 b[1]
// CHECK-LABEL: nest.kernel @separable
// CHECK: %[[A0:.*]] = vector.load %arg0[%c0]
// CHECK: %[[B0:.*]] = vector.load %arg1[%c0]
// CHECK: %[[A1:.*]] = vector.load %arg0[%c1]
// CHECK: %[[B1:.*]] = vector.load %arg1[%c1]
// CHECK: %[[TWO:.*]] = arith.constant dense<2>
// CHECK: %[[TWICE0:.*]] = arith.muli %[[B0]], %[[TWO]]
// CHECK: %[[LEFT:.*]] = arith.addi %[[A0]], %[[TWICE0]]
// CHECK: %[[TWICE1:.*]] = arith.muli %[[B1]], %[[TWO]]
// CHECK: %[[RIGHT:.*]] = arith.addi %[[A1]], %[[TWICE1]]
// CHECK: %[[FIRST:.*]] = arith.muli %[[LEFT]], %[[TWO]]
// CHECK: %[[MINUS_THREE:.*]] = arith.constant dense<-3>
// CHECK: %[[SECOND:.*]] = arith.muli %[[RIGHT]], %[[MINUS_THREE]]
// CHECK: %[[SUM:.*]] = arith.addi %[[FIRST]], %[[SECOND]]
// CHECK: vector.print %[[SUM]]
nest.kernel @separable(%a: memref<?xi32>, %b: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %two = arith.constant dense<2> : !ints
  %three = arith.constant dense<3> : !ints
  %four = arith.constant dense<4> : !ints
  %six = arith.constant dense<6> : !ints
  %a0 = vector.load %a[%c0] : memref<?xi32>, !ints
  %b0 = vector.load %b[%c0] : memref<?xi32>, !ints
  %a1 = vector.load %a[%c1] : memref<?xi32>, !ints
  %b1 = vector.load %b[%c1] : memref<?xi32>, !ints
  %0 = arith.muli %a0, %two : !ints
  %1 = arith.muli %a1, %three : !ints
  %2 = arith.muli %four, %b0 : !ints
  %3 = arith.muli %b1, %six : !ints
  %4 = arith.subi %0, %1 : !ints
  %5 = arith.addi %4, %2 : !ints
  %6 = arith.subi %5, %3 : !ints
  vector.print %6 : !ints
}

// Only the sum that allows it is regrouped.
// CHECK-LABEL: nest.kernel @floats
// CHECK: %[[A0:.*]] = vector.load %arg0[%c0]
// CHECK: %[[B0:.*]] = vector.load %arg1[%c0]
// CHECK: %[[A1:.*]] = vector.load %arg0[%c1]
// CHECK: %[[B1:.*]] = vector.load %arg1[%c1]
// CHECK-NEXT: arith.addf %[[A0]], %[[A1]] :
// CHECK-NEXT: arith.addf %[[B0]], %[[B1]] :
// CHECK-NEXT: arith.addf
// CHECK-NEXT: arith.addf %[[A0]], %[[B0]] fastmath<reassoc,nsz>
// CHECK-NEXT: arith.addf %[[A1]], %[[B1]] fastmath<reassoc,nsz>
nest.kernel @floats(%a: memref<?xf32>, %b: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a0 = vector.load %a[%c0] : memref<?xf32>, !floats
  %b0 = vector.load %b[%c0] : memref<?xf32>, !floats
  %a1 = vector.load %a[%c1] : memref<?xf32>, !floats
  %b1 = vector.load %b[%c1] : memref<?xf32>, !floats
  %0 = arith.addf %a0, %a1 : !floats
  %1 = arith.addf %b0, %b1 : !floats
  %strict = arith.addf %0, %1 : !floats
  %2 = arith.addf %a0, %a1 fastmath<reassoc,nsz> : !floats
  %3 = arith.addf %b0, %b1 fastmath<reassoc,nsz> : !floats
  %loose = arith.addf %2, %3 fastmath<reassoc,nsz> : !floats
  vector.print %strict : !floats
  vector.print %loose : !floats
}
