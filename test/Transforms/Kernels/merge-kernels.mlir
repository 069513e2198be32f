// RUN: weft-opt %s --weft-merge-kernels | FileCheck %s --implicit-check-not=@twin

memref.global "private" constant @one : memref<f32> = dense<1.0>
memref.global "private" constant @also_one : memref<f32> = dense<1.0>
memref.global "private" constant @two : memref<f32> = dense<2.0>

nest.kernel private @first(%n: index, %ok: i1, %m: memref<?xf32> {nest.written}) {
  %table = memref.get_global @one : memref<f32>
  nest.for serial %x = %n to %n {
    %value = memref.load %table[] : memref<f32>
    memref.store %value, %m[%x] : memref<?xf32>
  } {owner = "f"}
}

nest.kernel private @twin(%n: index, %ok: i1, %m: memref<?xf32> {nest.written}) {
  %table = memref.get_global @also_one : memref<f32>
  nest.for serial %x = %n to %n {
    %value = memref.load %table[] : memref<f32>
    memref.store %value, %m[%x] : memref<?xf32>
  } {owner = "g"}
}

nest.kernel private @other_value(%n: index, %ok: i1, %m: memref<?xf32> {nest.written}) {
  %table = memref.get_global @two : memref<f32>
  nest.for serial %x = %n to %n {
    %value = memref.load %table[] : memref<f32>
    memref.store %value, %m[%x] : memref<?xf32>
  } {owner = "f"}
}

nest.kernel private @other_range(%n: index {nest.range = array<i64: 0, 8>}, %ok: i1, %m: memref<?xf32> {nest.written}) {
  %table = memref.get_global @one : memref<f32>
  nest.for serial %x = %n to %n {
    %value = memref.load %table[] : memref<f32>
    memref.store %value, %m[%x] : memref<?xf32>
  } {owner = "f"}
}

// A failure names its place, so these two differ.
nest.kernel private @check(%n: index, %ok: i1, %m: memref<?xf32> {nest.written}) {
  nest.check %ok else 2 ["outside"]()
}

nest.kernel private @other_check(%n: index, %ok: i1, %m: memref<?xf32> {nest.written}) {
  nest.check %ok else 2 ["outside"]()
}

// CHECK-LABEL: nest.entry @run
// CHECK-NEXT:    nest.call @first(
// CHECK-NEXT:    nest.call @first(
// CHECK-NEXT:    nest.call @other_value(
// CHECK-NEXT:    nest.call @other_range(
// CHECK-NEXT:    nest.call @check(
// CHECK-NEXT:    nest.call @other_check(
nest.entry @run(%n: index, %ok: i1, %m: memref<?xf32>) {
  nest.call @first(%n, %ok : index, i1) writes(%m : memref<?xf32>)
  nest.call @twin(%n, %ok : index, i1) writes(%m : memref<?xf32>)
  nest.call @other_value(%n, %ok : index, i1) writes(%m : memref<?xf32>)
  nest.call @other_range(%n, %ok : index, i1) writes(%m : memref<?xf32>)
  nest.call @check(%n, %ok : index, i1) writes(%m : memref<?xf32>)
  nest.call @other_check(%n, %ok : index, i1) writes(%m : memref<?xf32>)
}
