// RUN: weft-opt %s --weft-call-runtime --split-input-file --verify-diagnostics

// expected-error @below {{a function that uses the GPU must return an i32 status}}
func.func @no_status() {
  %ok = offload.wait
  return
}

// -----

func.func @no_device(%host: memref<f32>, %status: i32) -> i32 {
  // expected-error @below {{neither side of this copy is in memory space 1}}
  gpu.memcpy %host, %host : memref<f32>, memref<f32>
  return %status : i32
}

// -----

func.func @async(%status: i32) -> i32 {
  // expected-error @below {{asynchronous ops are not supported}}
  %device, %token = gpu.alloc async () : memref<f32, 1>
  return %status : i32
}
