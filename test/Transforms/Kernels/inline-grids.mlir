// RUN: weft-opt %s --weft-inline-grids | FileCheck %s --implicit-check-not=@on_gpu

nest.kernel private @on_gpu(%n: index) {
  nest.for gpu_blocks %x = %n to %n {
  }
}

nest.kernel private @on_host(%n: index) {
  nest.for serial %x = %n to %n {
  }
}

// CHECK-LABEL: nest.entry @run(
// CHECK-SAME:    %[[N:.*]]: index)
// CHECK-NEXT:    nest.for gpu_blocks %{{.*}} = %[[N]] to %[[N]]
// CHECK:         nest.call @on_host
nest.entry @run(%n: index) {
  nest.call @on_gpu(%n : index)
  nest.call @on_host(%n : index)
}
