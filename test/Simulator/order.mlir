// Each thread notes its turn. The seed decides the order, and nothing else does.
// RUN: %launch 1 > %t.first
// RUN: %launch 1 | diff - %t.first
// RUN: %launch 2 > %t.second
// RUN: sort %t.first %t.second | uniq | count 4

!buffer = memref<64xi32>

gpu.module @kernels {
  func.func @note_turn(%a: !buffer, %counter: !buffer, %i: index) {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1 : i32
    %turn = memref.atomic_rmw addi %one, %counter[%c0] : (i32, !buffer) -> i32
    memref.store %turn, %a[%i] : !buffer
    return
  }

  gpu.func @threads(%a: !buffer, %counter: !buffer) kernel attributes {test.block = [64]} {
    %t = gpu.thread_id x
    func.call @note_turn(%a, %counter, %t) : (!buffer, !buffer, index) -> ()
    gpu.return
  }

  gpu.func @blocks(%a: !buffer, %counter: !buffer) kernel attributes {test.grid = [64]} {
    %b = gpu.block_id x
    func.call @note_turn(%a, %counter, %b) : (!buffer, !buffer, index) -> ()
    gpu.return
  }
}
