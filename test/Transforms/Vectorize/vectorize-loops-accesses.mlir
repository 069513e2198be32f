// RUN: weft-opt %s --weft-vectorize-loops --canonicalize | FileCheck %s \
// RUN:   --implicit-check-not=vector.gather --implicit-check-not=vector.scatter \
// RUN:   --implicit-check-not=vector.masked

// Even and odd lanes are each dense, wherever the loop starts.
// CHECK-LABEL: nest.kernel @upsampled
// CHECK-COUNT-2: vector.load {{.*}} vector<2xf32>
// CHECK: vector.shuffle {{.*}} [0, 2, 1, 3]
nest.kernel @upsampled(%t: memref<?xf32>, %out: memref<?xf32>, %start: index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  nest.for vector %x = %c0 to %c4 {
    %i = affine.apply affine_map<(x, s) -> ((x + s) floordiv 2)>(%x, %start)
    %v = memref.load %t[%i] : memref<?xf32>
    memref.store %v, %out[%x] : memref<?xf32>
  }
}

// CHECK-LABEL: nest.kernel @interleaved
// CHECK-NOT: vector.store
// CHECK: vector.shuffle {{.*}} [0, 4, 1, 5, 2, 6, 3, 7]
// CHECK: vector.store {{.*}} vector<8xf32>
// CHECK-NOT: vector.store
nest.kernel @interleaved(%t: memref<2x?xf32>, %out: memref<?x2xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  nest.for vector %x = %c0 to %c4 {
    %first = memref.load %t[%c0, %x] : memref<2x?xf32>
    memref.store %first, %out[%x, %c0] : memref<?x2xf32>
    %second = memref.load %t[%c1, %x] : memref<2x?xf32>
    memref.store %second, %out[%x, %c1] : memref<?x2xf32>
  }
}

// CHECK-LABEL: nest.kernel @few_rows
// CHECK: vector.load %arg1[%c0, %c0]
// CHECK: vector.load %arg1[%c1, %c0]
// CHECK: arith.select
// CHECK: vector.load %arg1[%c2, %c0]
// CHECK: arith.select
nest.kernel @few_rows(%keys: memref<?xi32>, %t: memref<3x?xf32>, %out: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  nest.for vector %x = %c0 to %c4 {
    %key = memref.load %keys[%x] : memref<?xi32>
    %row = arith.index_cast %key : i32 to index
    %v = memref.load %t[%row, %x] : memref<3x?xf32>
    memref.store %v, %out[%x] : memref<?xf32>
  }
}

// CHECK-LABEL: nest.kernel @few_rows_in_kernel
// CHECK-NOT: vector.load %arg1
// CHECK: vector.gather
nest.kernel @few_rows_in_kernel(%keys: memref<?xi32>, %t: memref<3x?xf32>, %out: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  nest.for gpu_blocks %block = %c0 to %c4 {
    nest.for vector %x = %c0 to %c4 {
      %key = memref.load %keys[%x] : memref<?xi32>
      %row = arith.index_cast %key : i32 to index
      %v = memref.load %t[%row, %x] : memref<3x?xf32>
      memref.store %v, %out[%x] : memref<?xf32>
    }
  }
}

// CHECK-LABEL: nest.kernel @clamped
// CHECK: %[[SIZE:.*]] = arith.minsi %{{.*}}, %c4
// CHECK: %[[WINDOW:.*]] = memref.reinterpret_cast {{.*}} sizes: [%[[SIZE]]]
// CHECK: vector.gather %[[WINDOW]][%c0] {{.*}} vector<4xi32>
nest.kernel @clamped(%t: memref<?xf32>, %out: memref<?xf32>, %start: index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  nest.for vector %x = %c0 to %c4 {
    %i = affine.max affine_map<(x, s) -> (x + s, 0)>(%x, %start)
    %v = memref.load %t[%i] : memref<?xf32>
    memref.store %v, %out[%x] : memref<?xf32>
  }
}

// A table may span dimensions, and its indices need only 32 bits.
// CHECK-LABEL: nest.kernel @table
// CHECK: %[[TABLE:.*]] = memref.reinterpret_cast {{.*}} sizes: [24]
// CHECK: arith.muli {{.*}} vector<4xi32>
// CHECK: vector.gather %[[TABLE]][%c0]
nest.kernel @table(%keys: memref<?xi32>, %t: memref<?x12x2xf32>, %out: memref<?xf32>,
                 %y: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  nest.for vector %x = %c0 to %c4 {
    %key = memref.load %keys[%x] : memref<?xi32>
    %z = arith.index_cast %key : i32 to index
    %v = memref.load %t[%y, %z, %c1] : memref<?x12x2xf32>
    memref.store %v, %out[%x] : memref<?xf32>
  }
}

// The shift bounds the subscript, and so the window.
// CHECK-LABEL: nest.kernel @high_byte
// CHECK: arith.minsi %{{.*}}, %c256
// CHECK: vector.gather {{.*}} vector<4xi32>
nest.kernel @high_byte(%keys: memref<?xi16>, %t: memref<?xi8>, %out: memref<?xi8>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %eight = arith.constant 8 : i16
  nest.for vector %x = %c0 to %c4 {
    %key = memref.load %keys[%x] : memref<?xi16>
    %high = arith.shrui %key, %eight : i16
    %i = arith.index_castui %high : i16 to index
    %v = memref.load %t[%i] : memref<?xi8>
    memref.store %v, %out[%x] : memref<?xi8>
  }
}

// Both channels come from the same two loads.
// CHECK-LABEL: nest.kernel @channels
// CHECK: vector.load %{{.*}}[%c0]
// CHECK: vector.load %{{.*}}[%c4]
// CHECK: vector.load %{{.*}}[%c0]
// CHECK: vector.load %{{.*}}[%c4]
nest.kernel @channels(%t: memref<?x2xf32>, %out: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  nest.for vector %x = %c0 to %c4 {
    %first = memref.load %t[%x, %c0] : memref<?x2xf32>
    %second = memref.load %t[%x, %c1] : memref<?x2xf32>
    %sum = arith.addf %first, %second : f32
    memref.store %sum, %out[%x] : memref<?xf32>
  }
}
