// RUN: weft-opt %s --weft-vectorize-loops | FileCheck %s \
// RUN:   --implicit-check-not='nest.for vector'

// What is equal in all lanes stays scalar.
// CHECK-LABEL: nest.kernel @dense
// CHECK: %[[GAIN:.*]] = memref.load
// CHECK-DAG: %[[VALUES:.*]] = vector.load {{.*}} vector<4xf32>
// CHECK-DAG: %[[GAINS:.*]] = vector.broadcast %[[GAIN]]
// CHECK: %[[PRODUCTS:.*]] = arith.mulf %[[VALUES]], %[[GAINS]]
// CHECK: vector.store %[[PRODUCTS]]
nest.kernel @dense(%t: memref<?xf32>, %out: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  nest.for vector %x = %c0 to %c4 {
    %gain = memref.load %t[%c0] : memref<?xf32>
    %value = memref.load %t[%x] : memref<?xf32>
    %v = arith.mulf %value, %gain : f32
    memref.store %v, %out[%x] : memref<?xf32>
  }
}

// CHECK-LABEL: nest.kernel @tail
// CHECK: %[[VALUES:.*]] = vector.maskedload %{{.*}}], %[[MASK:[^,]*]],
// CHECK: vector.maskedstore %{{.*}}], %[[MASK]], %[[VALUES]]
nest.kernel @tail(%t: memref<?xf32>, %out: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %lanes = affine.min affine_map<(n) -> (n, 4)>(%n)
  nest.for vector %x = %c0 to %lanes {
    %v = memref.load %t[%x] : memref<?xf32>
    memref.store %v, %out[%x] : memref<?xf32>
  }
}

// CHECK-LABEL: nest.kernel @reversed
// CHECK: %[[VALUES:.*]] = vector.load
// CHECK: vector.shuffle %[[VALUES]], %{{.*}} [3, 2, 1, 0]
nest.kernel @reversed(%t: memref<?xf32>, %out: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  nest.for vector %x = %c0 to %c4 {
    %i = affine.apply affine_map<(x) -> (9 - x)>(%x)
    %v = memref.load %t[%i] : memref<?xf32>
    memref.store %v, %out[%x] : memref<?xf32>
  }
}

// CHECK-LABEL: nest.kernel @lookup
// CHECK: %[[VALUES:.*]] = vector.gather
// CHECK: vector.scatter {{.*}}, %[[VALUES]] :
nest.kernel @lookup(%keys: memref<?xi32>, %t: memref<?xf32>, %out: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  nest.for vector %x = %c0 to %c4 {
    %key = memref.load %keys[%x] : memref<?xi32>
    %i = arith.index_cast %key : i32 to index
    %v = memref.load %t[%i] : memref<?xf32>
    memref.store %v, %out[%i] : memref<?xf32>
  }
}

// Nested loops multiply their lanes, and each row is a dense access.
// CHECK-LABEL: nest.kernel @nested
// CHECK-COUNT-2: vector.load {{.*}} vector<4xf32>
// CHECK: arith.negf %{{.*}} : vector<8xf32>
// CHECK-COUNT-2: vector.store {{.*}} vector<4xf32>
nest.kernel @nested(%t: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c2 = arith.constant 2 : index
  nest.for vector %y = %c0 to %c2 {
    nest.for vector %x = %c0 to %c4 {
      %value = memref.load %t[%y, %x] : memref<?x?xf32>
      %negated = arith.negf %value : f32
      memref.store %negated, %t[%y, %x] : memref<?x?xf32>
    }
  }
}

// CHECK-LABEL: nest.kernel @branch_in_serial_loop
// CHECK: nest.for serial
// CHECK: %[[MASK:.*]] = arith.cmpf olt, {{.*}} : vector<4xf32>
// CHECK: vector.maskedstore %{{.*}}], %[[MASK]],
nest.kernel @branch_in_serial_loop(%t: memref<?x?xf32>, %n: index, %low: f32) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  nest.for vector %x = %c0 to %c4 {
    nest.for serial %y = %c0 to %n {
      %value = memref.load %t[%y, %x] : memref<?x?xf32>
      %below = arith.cmpf olt, %value, %low : f32
      scf.if %below {
        memref.store %low, %t[%y, %x] : memref<?x?xf32>
      }
    }
  }
}

// CHECK-LABEL: nest.kernel @remembered_bound
// CHECK: vector.maskedstore {{.*}} vector<8xf32>
nest.kernel @remembered_bound(%t: memref<?xf32>, %n: index, %v: f32) {
  %c0 = arith.constant 0 : index
  nest.for vector %x = %c0 to %n {
    memref.store %v, %t[%x] : memref<?xf32>
  } {max_extent = 8}
}

// Each step doubles the formula, until it is too large to follow.
// CHECK-LABEL: nest.kernel @large_formula
// CHECK: arith.minsi {{.*}} : vector<4xindex>
// CHECK: arith.maxsi {{.*}} : vector<4xindex>
// CHECK: vector.store {{.*}} vector<4xi64>
#mix = affine_map<(d0) -> (d0 floordiv 3 + d0 mod 5)>
#ends = affine_map<(d0) -> (d0 floordiv 7, d0 mod 11)>
nest.kernel @large_formula(%t: memref<?xi64>, %n: index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  nest.for vector %x = %c0 to %c4 {
    %0 = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%x, %n)
    %1 = affine.apply #mix(%0)
    %2 = affine.apply #mix(%1)
    %3 = affine.apply #mix(%2)
    %4 = affine.apply #mix(%3)
    %5 = affine.apply #mix(%4)
    %6 = affine.apply #mix(%5)
    %7 = affine.apply #mix(%6)
    %8 = affine.apply #mix(%7)
    %9 = affine.apply #mix(%8)
    %10 = affine.min #ends(%9)
    %11 = affine.min #ends(%10)
    %12 = affine.min #ends(%11)
    %13 = affine.min #ends(%12)
    %14 = affine.min #ends(%13)
    %15 = affine.min #ends(%14)
    %16 = affine.min #ends(%15)
    %17 = affine.min #ends(%16)
    %18 = affine.max #ends(%17)
    %19 = affine.max #ends(%18)
    %20 = affine.max #ends(%19)
    %21 = affine.max #ends(%20)
    %22 = affine.max #ends(%21)
    %23 = affine.max #ends(%22)
    %24 = affine.max #ends(%23)
    %value = arith.index_cast %24 : index to i64
    memref.store %value, %t[%x] : memref<?xi64>
  }
}
