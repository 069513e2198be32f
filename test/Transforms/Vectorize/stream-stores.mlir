// RUN: weft-opt %s --weft-stream-stores=cache-bytes=1000 | FileCheck %s

// CHECK-LABEL: nest.kernel @asked
// CHECK: nest.for parallel
// CHECK: nest.for serial
// CHECK: arith.andi %{{.*}}, %c15
// CHECK: scf.if
// CHECK-NEXT: vector.store {{.*}} {alignment = 16 : i64, nontemporal = true}
// CHECK-NEXT: else
// CHECK-NEXT: vector.store %{{.*}}] : memref
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: llvm.fence
nest.kernel @asked(%t: memref<?x?xf32>, %n: index, %v: vector<4xf32>) {
  %c0 = arith.constant 0 : index
  nest.for parallel %y = %c0 to %n {
    nest.for serial %x = %c0 to %n {
      vector.store %v, %t[%y, %x] {nontemporal = true} : memref<?x?xf32>, vector<4xf32>
    }
  }
}

// CHECK-LABEL: nest.kernel @large_output
// CHECK: %[[IS_LARGE:.*]] = arith.cmpi ugt, %{{.*}}, %c1000
// CHECK: %[[STREAMS:.*]] = arith.andi %[[IS_LARGE]]
// CHECK: scf.if %[[STREAMS]]
// CHECK-NEXT: nontemporal = true
// CHECK: scf.if %[[IS_LARGE]]
// CHECK-NEXT: llvm.fence
nest.kernel @large_output(%t: memref<?xf32> {nest.role = #nest.role<output>},
                          %n: index, %v: vector<16xf32>) {
  %c0 = arith.constant 0 : index
  nest.for serial %x = %c0 to %n {
    vector.store %v, %t[%x] : memref<?xf32>, vector<16xf32>
  }
}

// CHECK-LABEL: nest.kernel @no_output
// CHECK-NOT: nontemporal
nest.kernel @no_output(%t: memref<?xf32>, %n: index, %v: vector<16xf32>) {
  %c0 = arith.constant 0 : index
  nest.for serial %x = %c0 to %n {
    vector.store %v, %t[%x] : memref<?xf32>, vector<16xf32>
  }
}
