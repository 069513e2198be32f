// DEFINE: %{run} = weft-run %s --opt-level 0 --fetch init --then --fetch bump

// RUN: %python %S/Inputs/stall.py terminal %{run} --repeat 20000 | FileCheck %s
// CHECK:      <step 2: {{[0-9]+}} of 20000 runs, {{[0-9]+:[0-9][0-9]}} left>
// CHECK:      <{{ +}}>
// CHECK-NEXT: <>
// CHECK-NEXT: status 0

// RUN: %python %S/Inputs/stall.py pipe %{run} --repeat 20000 \
// RUN:   | FileCheck %s --check-prefix=PIPE --implicit-check-not=step
// PIPE:      <>
// PIPE-NEXT: status 0

// An error starts on a clean line.
// RUN: %python %S/Inputs/stall.py terminal %{run} --fetch entry --repeat 30000 \
// RUN:   | FileCheck %s --check-prefix=ERROR
// ERROR:      <step 2: {{[0-9]+}} of 30000 runs
// ERROR:      <{{ +}}>
// ERROR-NEXT: out of bounds
// ERROR:      status 1

graph.def @counter {
  graph.constant @one = dense<1> : tensor<i32>
  graph.variable @count : tensor<i32> = @one
  graph.initializer @init
  graph.assign_add @bump(@count, @one)

  graph.constant @table = dense<0> : tensor<20000xi8>
  graph.stage @lookup() -> i8 {
    %count = graph.at @count[] : i32
    %position = arith.index_cast %count : i32 to index
    %value = graph.at @table[%position] : i8
    graph.yield %value : i8
  }
  graph.realize @entry = @lookup[] : tensor<i8>
}
