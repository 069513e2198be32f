// RUN: weft-opt %s --weft-expand-for-loops | FileCheck %s --implicit-check-not=scf.for

// CHECK-LABEL: graph.stage @evens(%x)
// CHECK:         %[[COUNT:.*]] = arith.ceildivsi %x, %c2
// CHECK:         %[[R:.*]]:2 = scf.while (%[[N:.*]] = %c0{{.*}}, %{{.*}} = %c0_i32)
// CHECK-NEXT:      arith.cmpi slt, %[[N]], %[[COUNT]]
// CHECK:         ^bb0(%[[N:.*]]: index, %{{.*}}: i32):
// CHECK-NEXT:      %[[K:.*]] = arith.muli %[[N]], %c2
// CHECK-NEXT:      graph.at @input[%[[K]]]
// CHECK:           arith.addi %[[N]], %c1
// CHECK:         graph.yield %[[R]]#1
graph.def @g {
  graph.placeholder @input : tensor<?xi32>
  graph.stage @evens(%x) -> i32 {
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %zero = arith.constant 0 : i32
    %r = scf.for %k = %c0 to %x step %c2 iter_args(%sum = %zero) -> i32 {
      %v = graph.at @input[%k] : i32
      %more = arith.addi %sum, %v : i32
      scf.yield %more : i32
    }
    graph.yield %r : i32
  }
}
