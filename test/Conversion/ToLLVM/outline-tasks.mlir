// RUN: weft-opt %s --weft-outline-tasks=use-runtime | FileCheck %s
// RUN: weft-opt %s --weft-outline-tasks | FileCheck %s --check-prefix=OMP

// CHECK-LABEL: func private @allocas_leave_the_loop.task0.thunk(
// CHECK-SAME:    %{{.*}}: !llvm.ptr, %[[BEGIN:.*]]: index, %[[END:.*]]: index)
// CHECK:         call @allocas_leave_the_loop.task0(%[[BEGIN]], %[[END]])
// CHECK:       func private @allocas_leave_the_loop.task0(
// CHECK-SAME:    %[[BEGIN:.*]]: index, %[[END:.*]]: index)
// CHECK:         %[[SLOT:.*]] = memref.alloca() : memref<8xindex>
// CHECK-NEXT:    scf.for %[[I:.*]] = %[[BEGIN]] to %[[END]]
// CHECK-NEXT:      memref.store %[[I]], %[[SLOT]]
// CHECK:       func @allocas_leave_the_loop(
// CHECK:         llvm.call @weftParallelFor(

// OMP-LABEL: func @allocas_leave_the_loop(
// OMP:         llvm.call @omp_get_max_threads()
// OMP:         omp.parallel if(
// OMP-NEXT:      omp.wsloop nowait schedule(dynamic, nonmonotonic) {
// OMP-NEXT:        omp.loop_nest (%[[BEGIN:.*]]) : index
// OMP:               func.call @allocas_leave_the_loop.task0(%[[BEGIN]],
func.func @allocas_leave_the_loop(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %slot = memref.alloca() : memref<8xindex>
    memref.store %i, %slot[%c0] : memref<8xindex>
  }
  return
}

// CHECK-LABEL: func private @rectangle.task0(
// CHECK:         scf.for %[[BOTH:.*]] =
// CHECK-NEXT:      %[[J:.*]] = arith.remui %[[BOTH]]
// CHECK-NEXT:      %[[I:.*]] = arith.divui %[[BOTH]]
// CHECK-NEXT:      %[[SQUARE:.*]] = arith.muli %[[I]], %[[I]]
// CHECK-NEXT:      memref.store %[[SQUARE]], %{{.*}}[%[[I]], %[[J]]]
func.func @rectangle(%n: index, %out: memref<?x?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %square = arith.muli %i, %i : index
    %width = arith.addi %n, %c1 : index
    scf.parallel (%j) = (%c0) to (%width) step (%c1) {
      memref.store %square, %out[%i, %j] : memref<?x?xindex>
    }
  }
  return
}

// CHECK-LABEL: func private @triangle.task0.task0(
// CHECK:         memref.alloca
// CHECK:       func private @triangle.task0(
// CHECK:         scf.for
// CHECK:           llvm.call @weftParallelFor(
func.func @triangle(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    scf.parallel (%j) = (%c0) to (%i) step (%c1) {
      %slot = memref.alloca() : memref<index>
      memref.store %j, %slot[] : memref<index>
    }
  }
  return
}

// Each task allocates once what all iterations need alike.
// CHECK-LABEL: func private @scratch.task0(
// CHECK:         %[[SIZE:.*]] = arith.muli
// CHECK-NEXT:    %[[SAME:.*]] = memref.alloc(%[[SIZE]])
// CHECK-NEXT:    scf.for
// CHECK-NEXT:      %[[OWN:.*]] = memref.alloc
// CHECK-NEXT:      memref.dealloc %[[OWN]]
// CHECK-NEXT:    }
// CHECK-NEXT:    memref.dealloc %[[SAME]]
func.func @scratch(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %size = arith.muli %n, %n : index
    %same = memref.alloc(%size) : memref<?xf32>
    %own = memref.alloc(%i) : memref<?xf32>
    memref.dealloc %same : memref<?xf32>
    memref.dealloc %own : memref<?xf32>
  }
  return
}

// Two views of one buffer arrive as that buffer, and a `bf16` as its bits.
// CHECK-LABEL: func private @views.task0(
// CHECK-SAME:    %{{[^:]*}}: index, %{{[^:]*}}: index, %{{[^:]*}}: i16,
// CHECK-SAME:    %[[WHOLE:[^:]*]]: memref<8xbf16> {llvm.noalias})
// CHECK-COUNT-2: memref.subview %[[WHOLE]]
func.func @views(%whole: memref<8xbf16> {llvm.noalias}, %value: bf16) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %low = memref.subview %whole[0] [4] [1] : memref<8xbf16> to memref<4xbf16, strided<[1]>>
  %high = memref.subview %whole[4] [4] [1] : memref<8xbf16> to memref<4xbf16, strided<[1], offset: 4>>
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    memref.store %value, %low[%i] : memref<4xbf16, strided<[1]>>
    memref.store %value, %high[%i] : memref<4xbf16, strided<[1], offset: 4>>
  }
  return
}

// Nothing says that these arguments are apart.
// CHECK-LABEL: func private @unknown.task0(
// CHECK-NOT:     noalias
// CHECK:         scf.for
func.func @unknown(%a: memref<4xf32>, %b: memref<4xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    %value = memref.load %a[%i] : memref<4xf32>
    memref.store %value, %b[%i] : memref<4xf32>
  }
  return
}
