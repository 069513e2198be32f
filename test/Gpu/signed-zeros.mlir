// A GPU's own minimum would turn the +0 that this selects into -0.
// RUN: weft-compile %s --target cuda --chip sm_80 -o %t.ptx
// RUN: FileCheck %s --implicit-check-not='min.{{.*}}f32' < %t.ptx
// CHECK: setp.lt.f32
// CHECK: selp.f32

graph.def @g {
  graph.placeholder @in : tensor<64xf32>
  graph.stage @below(%x) -> f32 {
    %v = graph.at @in[%x] : f32
    %zero = arith.constant 0.0 : f32
    %isBelow = arith.cmpf olt, %v, %zero : f32
    %r = arith.select %isBelow, %v, %zero : f32
    graph.yield %r : f32
  }
  graph.realize @out = @below[64] : tensor<64xf32>
  graph.entry @run fetches [@out]
}

schedule.def @gpu for @g {
  schedule.stage @below {
    schedule.split x into block, x by 32
    schedule.gpu_blocks block
    schedule.gpu_threads x
  }
}
