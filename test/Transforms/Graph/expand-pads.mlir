// RUN: weft-opt %s --weft-expand-pads | FileCheck %s

// CHECK-LABEL: graph.def @modes
graph.def @modes {
  graph.placeholder @in : tensor<?xui8>

  // CHECK:      graph.stage @framed(%x) -> i8 {
  // CHECK-NEXT:   graph.at @in[%x] {fill = -1 : i8} : i8
  graph.pad @framed(x) = @in constant 255 : ui8

  // CHECK:      graph.stage @edge(%column) -> i8 {
  // CHECK:        %[[N:.*]] = graph.dim @in[0]
  // CHECK:        %[[LAST:.*]] = arith.subi %[[N]], %c1
  // CHECK-NEXT:   %[[MIN:.*]] = arith.minsi %column, %[[LAST]]
  // CHECK-NEXT:   %[[MAX:.*]] = arith.maxsi %[[MIN]], %c0
  // CHECK-NEXT:   graph.at @in[%[[MAX]]] : i8
  graph.pad @edge(column) = @in edge

  // CHECK:      graph.stage @wrap(%x)
  // CHECK:        %[[N:.*]] = graph.dim @in[0]
  // CHECK:        %[[PERIOD:.*]] = arith.maxsi %[[N]], %c1
  // CHECK-NEXT:   %[[REM:.*]] = arith.remsi %x, %[[PERIOD]]
  // CHECK-NEXT:   %[[RAISED:.*]] = arith.addi %[[REM]], %[[PERIOD]]
  // CHECK-NEXT:   %[[NEGATIVE:.*]] = arith.cmpi slt, %[[REM]], %c0
  // CHECK-NEXT:   %[[PHASE:.*]] = arith.select %[[NEGATIVE]], %[[RAISED]], %[[REM]]
  // CHECK-NEXT:   %[[BEFORE:.*]] = arith.cmpi slt, %x, %c0
  // CHECK-NEXT:   %[[LOW:.*]] = arith.select %[[BEFORE]], %[[PHASE]], %x
  // CHECK-NEXT:   %[[WITHIN:.*]] = arith.cmpi slt, %x, %[[N]]
  // CHECK-NEXT:   %[[X:.*]] = arith.select %[[WITHIN]], %[[LOW]], %[[PHASE]]
  // CHECK-NEXT:   arith.minsi %[[X]]
  // CHECK-NEXT:   arith.maxsi
  graph.pad @wrap(x) = @in wrap

  // CHECK:      graph.stage @reflect(%x)
  // CHECK:        %[[LAST:.*]] = arith.subi
  // CHECK-NEXT:   %[[TWICE:.*]] = arith.addi %[[LAST]], %[[LAST]]
  // CHECK-NEXT:   %[[PERIOD:.*]] = arith.maxsi %[[TWICE]], %c1
  // CHECK:        %[[PHASE:.*]] = arith.select
  // CHECK-NEXT:   %[[MIRRORED:.*]] = arith.subi %[[PERIOD]], %[[PHASE]]
  // CHECK-NEXT:   arith.minsi %[[PHASE]], %[[MIRRORED]]
  graph.pad @reflect(x) = @in reflect

  // CHECK:      graph.stage @symmetric(%x)
  // CHECK:        %[[N:.*]] = graph.dim @in[0]
  // CHECK:        %[[TWICE:.*]] = arith.addi %[[N]], %[[N]]
  // CHECK-NEXT:   %[[PERIOD:.*]] = arith.maxsi %[[TWICE]], %c1
  // CHECK:        %[[PHASE:.*]] = arith.select
  // CHECK-NEXT:   %[[BACK:.*]] = arith.subi %[[PERIOD]], %[[PHASE]]
  // CHECK-NEXT:   %[[MIRRORED:.*]] = arith.subi %[[BACK]], %c1
  // CHECK-NEXT:   arith.minsi %[[PHASE]], %[[MIRRORED]]
  graph.pad @symmetric(x) = @in symmetric
}
