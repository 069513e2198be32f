// RUN: weft-opt %s --verify-roundtrip | FileCheck %s
// RUN: weft-opt %s --mlir-print-op-generic | weft-opt | FileCheck %s

// CHECK-LABEL: func.func @ops
func.func @ops(%arg0: memref<?xf32, strided<[?], offset: ?>>, %arg1: memref<8xf32>) {
  // CHECK: %[[TWIN:.*]] = offload.mirror %arg0 : memref<?xf32, strided<[?], offset: ?>>
  %twin = offload.mirror %arg0 : memref<?xf32, strided<[?], offset: ?>>
  // CHECK: gpu.dealloc %[[TWIN]] : memref<?xf32, strided<[?], offset: ?>, 1>
  gpu.dealloc %twin : memref<?xf32, strided<[?], offset: ?>, 1>
  // CHECK: offload.is_on_host %arg1 : memref<8xf32>
  %isOnHost = offload.is_on_host %arg1 : memref<8xf32>
  // CHECK: offload.constant %arg1 : memref<8xf32>
  %constant = offload.constant %arg1 : memref<8xf32>
  // CHECK: offload.use %arg1 : memref<8xf32>
  %value = offload.use %arg1 : memref<8xf32>
  // CHECK: offload.fetch %arg1 : memref<8xf32>
  offload.fetch %arg1 : memref<8xf32>
  // CHECK: offload.commit %arg1 : memref<8xf32>{{$}}
  offload.commit %arg1 : memref<8xf32>
  // CHECK: offload.commit %arg1 : memref<8xf32> = %{{.*}} : memref<8xf32, 1>
  %new = gpu.alloc() : memref<8xf32, 1>
  offload.commit %arg1 : memref<8xf32> = %new : memref<8xf32, 1>
  // CHECK: offload.wait
  %ok = offload.wait
  return
}
