// Sums of 37 extreme products, which saturate any 16-bit intermediate, with a
// zero point for each row and one for all columns.

// DEFINE: %{run} = weft-run %s --check-memory --feed seed=3 --fetch out --schedule
// RUN: %{run} none > %t.none
// RUN: FileCheck %s < %t.none
// RUN: %{run} auto | diff - %t.none
// RUN: %{run} pairs | diff - %t.none
// RUN: %{run} mixed | diff - %t.none
// RUN: %{run} flipped | diff - %t.none
// RUN: %{run} signed | diff - %t.none
// RUN: %{run} unsigned | diff - %t.none

// RUN: weft-compile %s --schedule auto -o %t.mlir
// RUN: %{run} kept %t.mlir | diff - %t.none

// DEFINE: %{lower} = weft-compile %s -o %t.ll --schedule auto
// RUN: %{lower} --triple x86_64-linux-gnu --cpu haswell && grep avx2.pmadd.wd %t.ll
// RUN: %{lower} --triple x86_64-linux-gnu --cpu alderlake && grep vpdpbusd.256 %t.ll
// RUN: %{lower} --triple x86_64-linux-gnu --cpu znver4 && grep vpdpbusd.512 %t.ll
// RUN: %{lower} --triple aarch64-linux-gnu --cpu neoverse-n1 && grep 'neon.[su]dot' %t.ll
// RUN: %{lower} --triple aarch64-linux-gnu --cpu neoverse-v1 && grep neon.usdot %t.ll

// The first is 7 + 37 * (255 - 0) * (-128 + 3).
// CHECK: = {{\[\[}}-1179368,
graph.def @g {
  graph.placeholder @seed : tensor<i32>
  graph.stage @noise(%i, %k) -> i8 {
    %seed = graph.at @seed[] : i32
    %product = arith.muli %i, %k : index
    %whole = arith.index_cast %product : index to i32
    %scaled = arith.muli %whole, %seed : i32
    %byte = arith.trunci %scaled : i32 to i8
    graph.yield %byte : i8
  }
  graph.stage @a(%i, %k) -> i8 {
    %byte = graph.at @noise[%i * 7, %k] : i8
    %ones = arith.constant -1 : i8
    %value = arith.xori %byte, %ones : i8
    graph.yield %value : i8
  }
  graph.stage @b(%k, %j) -> i8 {
    %byte = graph.at @noise[%j * 5, %k + 1] : i8
    %least = arith.constant -128 : i8
    %value = arith.xori %byte, %least : i8
    graph.yield %value : i8
  }
  graph.stage @s(%i, %j) -> i32 {
    %bias = arith.constant 7 : i32
    graph.yield %bias : i32
  }
  graph.update @terms of @s(%i, %j) over (%k = 0 to 37) {
    %old = graph.at @s[%i, %j] : i32
    %a = graph.at @a[%i, %k] : i8
    %b = graph.at @b[%k, %j] : i8
    %wideA = arith.extui %a : i8 to i32
    %wideB = arith.extsi %b : i8 to i32
    %zero = arith.index_cast %i : index to i32
    %seed = graph.at @seed[] : i32
    %left = arith.subi %wideA, %zero : i32
    %right = arith.addi %wideB, %seed : i32
    %product = arith.muli %left, %right : i32
    %new = arith.addi %old, %product : i32
    graph.store %new into [%i, %j] : i32
  }
  graph.realize @out = @s[9, 19] : tensor<9x19xi32>
  graph.entry @run fetches [@out]
}

schedule.def @pairs for @g {
  schedule.dot @terms as i16, i16
  schedule.stage @terms { schedule.vectorize j by 11 }
}

schedule.def @mixed for @g {
  schedule.dot @terms as ui8, i8
  schedule.auto
}

schedule.def @flipped for @g {
  schedule.dot @terms as i8, ui8
  schedule.auto
}

schedule.def @signed for @g {
  schedule.dot @terms as i8, i8
  schedule.auto
}

schedule.def @unsigned for @g {
  schedule.dot @terms as ui8, ui8
  schedule.auto
}
