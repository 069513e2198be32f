// RUN: weft-opt %s --weft-share-loops | FileCheck %s

// CHECK-LABEL: func @allocas_leave_the_loop
// CHECK:         llvm.call @omp_get_max_threads()
// CHECK:         %[[CHUNK:.*]] = arith.index_cast %{{.*}} : index to i64
// CHECK:         %[[SEVERAL:.*]] = arith.cmpi ugt
// CHECK:         omp.parallel if(%[[SEVERAL]]) {
// CHECK-NEXT:      %[[SLOT:.*]] = memref.alloca() : memref<8xindex>
// CHECK-NEXT:      omp.wsloop nowait schedule(dynamic = %[[CHUNK]] : i64, nonmonotonic) {
// CHECK-NEXT:        omp.loop_nest (%[[I:.*]]) : index
// CHECK-NEXT:          memref.store %[[I]], %[[SLOT]]
// CHECK-NEXT:          omp.yield
func.func @allocas_leave_the_loop(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %slot = memref.alloca() : memref<8xindex>
    memref.store %i, %slot[%c0] : memref<8xindex>
  }
  return
}

// CHECK-LABEL: func @rectangle
// CHECK:         omp.loop_nest (%[[I:.*]], %[[J:.*]]) : index {{.*}} collapse(2)
// CHECK-NEXT:      %[[SQUARE:.*]] = arith.muli %[[I]], %[[I]]
// CHECK-NEXT:      memref.store %[[SQUARE]], %{{.*}}[%[[I]], %[[J]]]
// CHECK-NOT:     omp.parallel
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

// CHECK-LABEL: func @triangle
// CHECK:         omp.loop_nest (%[[I:.*]]) : index
// CHECK:           omp.parallel
// CHECK-NEXT:        memref.alloca
// CHECK:             omp.loop_nest (%{{.*}}) : index = (%{{.*}}) to (%[[I]])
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

// Each thread allocates once what all iterations need alike.
// CHECK-LABEL: func.func @scratch
// CHECK: %[[SIZE:.*]] = arith.muli %arg0, %arg0
// CHECK: omp.parallel
// CHECK-NEXT: %[[SAME:.*]] = memref.alloc(%[[SIZE]])
// CHECK: omp.loop_nest
// CHECK: %[[OWN:.*]] = memref.alloc
// CHECK: memref.dealloc %[[OWN]]
// CHECK: omp.yield
// CHECK: memref.dealloc %[[SAME]]
// CHECK-NEXT: omp.terminator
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
