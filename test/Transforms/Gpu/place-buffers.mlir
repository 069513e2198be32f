// RUN: weft-opt %s --weft-place-buffers | FileCheck %s \
// RUN:   --implicit-check-not=gpu.memcpy --implicit-check-not=nest.alloc \
// RUN:   --implicit-check-not=offload.fetch --implicit-check-not=offload.use

!t = memref<8xf32>
#feed = #nest.role<feed>
#output = #nest.role<output>

// Only the feed and the output cross, and the intermediate has no host memory.
// CHECK-LABEL: nest.entry @chain
// CHECK:      %[[IN:.*]] = offload.mirror %arg0
// CHECK-NEXT: gpu.memcpy %[[IN]], %arg0
// CHECK:      %[[MID:.*]] = gpu.alloc () : memref<8xf32, 1>
// CHECK:      gpu.launch
// CHECK:      gpu.dealloc %[[IN]]
// CHECK:      %[[OUT:.*]] = offload.mirror %arg1
// CHECK:      gpu.launch
// CHECK:      gpu.dealloc %[[MID]]
// CHECK-NEXT: gpu.memcpy %arg1, %[[OUT]]
// CHECK-NEXT: gpu.dealloc %[[OUT]]
// CHECK-NEXT: %[[OK:.*]] = offload.wait
// CHECK-NEXT: nest.check %[[OK]] else 12
nest.entry @chain(%in: !t {nest.role = #feed}, %out: !t {nest.role = #output}) {
  %c1 = arith.constant 1 : index
  %mid = nest.alloc "mid"() : !t
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %x = memref.load %in[%tx] : !t
    memref.store %x, %mid[%tx] : !t
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %x = memref.load %mid[%tx] : !t
    memref.store %x, %out[%tx] : !t
    gpu.terminator
  }
}

// The host waits before it uses a download, and needs its tensors in its memory.
// CHECK-LABEL: nest.entry @cpu_between
// CHECK:      offload.is_on_host %arg1
// CHECK:      %[[MID:.*]] = nest.alloc "mid"
// CHECK:      gpu.memcpy %{{.*}}, %arg0
// CHECK:      gpu.launch
// CHECK:      gpu.memcpy %[[MID]],
// CHECK:      offload.wait
// CHECK-NEXT: nest.check
// CHECK-NEXT: memref.load %[[MID]]
nest.entry @cpu_between(%in: !t {nest.role = #feed}, %out: !t {nest.role = #output}) {
  %c1 = arith.constant 1 : index
  %mid = nest.alloc "mid"() : !t
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %x = memref.load %in[%tx] : !t
    memref.store %x, %mid[%tx] : !t
    gpu.terminator
  }
  %v = memref.load %mid[%c1] : !t
  memref.store %v, %out[%c1] : !t
}

// CHECK-LABEL: nest.entry @loop_without_crossing
// CHECK:      gpu.memcpy %{{.*}}, %arg0
// CHECK:      nest.for
// CHECK:      gpu.terminator
// CHECK:      gpu.dealloc
// CHECK-NEXT: gpu.memcpy %arg1,
nest.entry @loop_without_crossing(%in: !t {nest.role = #feed}, %out: !t {nest.role = #output}, %n: index) {
  %c1 = arith.constant 1 : index
  nest.for serial %i = %c1 to %n {
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
        threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
      %x = memref.load %in[%tx] : !t
      memref.store %x, %out[%tx] : !t
      gpu.terminator
    }
  }
}

// Each iteration sends what the host wrote, and brings back what the kernel wrote.
// CHECK-LABEL: nest.entry @loop_with_crossing
// CHECK:      %[[TILE:.*]] = nest.alloc "tile"
// CHECK:      gpu.memcpy %{{.*}}, %arg0
// CHECK:      nest.for
// CHECK:        gpu.memcpy %{{.*}}, %[[TILE]]
// CHECK:        gpu.launch
// CHECK:        gpu.memcpy %[[TILE]],
// CHECK:        memref.store %{{.*}}, %[[TILE]]
// CHECK-NEXT: }
nest.entry @loop_with_crossing(%in: !t {nest.role = #feed}, %n: index) {
  %c1 = arith.constant 1 : index
  %tile = nest.alloc "tile"() : !t
  nest.for serial %i = %c1 to %n {
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
        threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
      %x = memref.load %in[%tx] : !t
      memref.store %x, %tile[%tx] : !t
      gpu.terminator
    }
    %v = memref.load %tile[%c1] : !t
    memref.store %v, %tile[%c1] : !t
  }
}

// CHECK-LABEL: nest.entry @arms_disagree
// CHECK:      gpu.memcpy %{{.*}}, %arg0
// CHECK:      scf.if
// CHECK:        gpu.launch
// CHECK:        gpu.memcpy %arg1,
// CHECK:      } else {
// CHECK-NEXT:   memref.load %arg0
nest.entry @arms_disagree(%in: !t {nest.role = #feed}, %out: !t {nest.role = #output}, %flag: i1) {
  %c1 = arith.constant 1 : index
  scf.if %flag {
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
        threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
      %x = memref.load %in[%tx] : !t
      memref.store %x, %out[%tx] : !t
      gpu.terminator
    }
  } else {
    %v = memref.load %in[%c1] : !t
    memref.store %v, %out[%c1] : !t
  }
}

!any = memref<?x?xf32, strided<[?, ?], offset: ?>>
!rows = memref<?x?xf32, strided<[?, 1], offset: ?>>

// The kernel gets the twin's strides.
// CHECK-LABEL: nest.entry @strides
// CHECK:      %[[TWIN:.*]] = offload.mirror %arg0
// CHECK-NEXT: %[[CAST:.*]] = memref.memory_space_cast %[[TWIN]]
// CHECK-NEXT: %[[BASE:.*]], %{{.*}}, %{{.*}}, %[[STRIDES:.*]]:2 = memref.extract_strided_metadata %[[CAST]]
// CHECK-DAG:  %[[VIEW:.*]] = memref.reinterpret_cast %[[BASE]] {{.*}} strides: [%[[STRIDES]]#0, 1]
// CHECK-DAG:  %[[STEP:.*]] = arith.addi %[[STRIDES]]#0
// CHECK:      memref.store %{{.*}}, %[[VIEW]][%{{.*}}, %[[STEP]]]
// CHECK:      gpu.memcpy %arg0, %[[TWIN]]
nest.entry @strides(%out: !any {nest.role = #output}, %x: f32) {
  %c1 = arith.constant 1 : index
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %out
      : !any -> memref<f32>, index, index, index, index, index
  %view = memref.reinterpret_cast %base to offset: [%offset],
      sizes: [%sizes#0, %sizes#1], strides: [%strides#0, 1] : memref<f32> to !rows
  %step = arith.addi %strides#0, %c1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    memref.store %x, %view[%tx, %step] : !rows
    gpu.terminator
  }
}

memref.global "private" constant @table : !t = dense<1.0>

// A new value changes hands after the last failure, and the second variable that
// takes it gets a copy.
// CHECK-LABEL: nest.entry @commit
// CHECK:      %[[V:.*]] = nest.variable
// CHECK:      %[[W:.*]] = nest.variable
// CHECK:      offload.use %[[V]]
// CHECK-NEXT: offload.constant
// CHECK:      %[[NEW:.*]] = gpu.alloc
// CHECK:      gpu.launch
// CHECK:      %[[COPY:.*]] = gpu.alloc
// CHECK-NEXT: gpu.memcpy %[[COPY]], %[[NEW]]
// CHECK-NEXT: offload.wait
// CHECK-NEXT: nest.check
// CHECK-NEXT: offload.commit %[[V]] : memref<8xf32> = %[[NEW]]
// CHECK-NEXT: offload.commit %[[W]] : memref<8xf32> = %[[COPY]]
// CHECK-NEXT: }
nest.entry @commit(%state: memref<?xi8> {nest.role = #nest.role<state>}) {
  %c1 = arith.constant 1 : index
  %v = nest.variable %state[64] : memref<?xi8> to !t
  %w = nest.variable %state[192] : memref<?xi8> to !t
  %table = memref.get_global @table : !t
  %new = nest.alloc "new"() : !t
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %x = memref.load %v[%tx] : !t
    %y = memref.load %table[%tx] : !t
    %sum = arith.addf %x, %y : f32
    memref.store %sum, %new[%tx] : !t
    gpu.terminator
  }
  memref.copy %new, %v : !t to !t
  memref.copy %new, %w : !t to !t
}

// Without a kernel, a variable may still be on the device. One that is overwritten
// is not fetched.
// CHECK-LABEL: nest.entry @no_kernel
// CHECK:      %[[V:.*]] = nest.variable
// CHECK:      %[[W:.*]] = nest.variable
// CHECK-NEXT: offload.fetch %[[V]]
// CHECK-NEXT: offload.wait
// CHECK-NEXT: nest.check
// CHECK-NEXT: memref.copy %[[V]], %[[W]]
// CHECK-NEXT: offload.commit %[[W]] : memref<8xf32>{{$}}
nest.entry @no_kernel(%state: memref<?xi8> {nest.role = #nest.role<state>}) {
  %c1 = arith.constant 1 : index
  %v = nest.variable %state[64] : memref<?xi8> to !t
  %w = nest.variable %state[192] : memref<?xi8> to !t
  memref.copy %v, %w : !t to !t
}

// CHECK-LABEL: nest.entry @counters
// CHECK:      gpu.alloc
// CHECK:      gpu.memcpy %{{.*}}, %arg1 {{.*}}offload.uncounted
// CHECK-NEXT: gpu.launch
// CHECK:      gpu.memcpy %arg1, %{{.*}} {{.*}}offload.uncounted
nest.entry @counters(%x: f32, %counters: memref<1x2xi64> {nest.role = #nest.role<counters>})
    attributes {nest.counters = ["f"]} {
  %c1 = arith.constant 1 : index
  %f = nest.alloc "f"() : !t
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %one = arith.constant 1 : i64
    memref.store %x, %f[%tx] : !t
    memref.atomic_rmw addi %one, %counters[%tx, %tx] : (i64, memref<1x2xi64>) -> i64
    gpu.terminator
  }
}
