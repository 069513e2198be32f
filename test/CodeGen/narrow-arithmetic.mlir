// Narrow integers stay narrow: widening, saturating and dividing each take the
// processor's own instruction.
// RUN: weft-compile %s --triple x86_64-linux-gnu --cpu haswell -o %t.s
// RUN: FileCheck %s --check-prefix=X86 --implicit-check-not=div < %t.s
// RUN: weft-compile %s --triple aarch64-linux-gnu -o %t.s
// RUN: FileCheck %s --check-prefix=ARM < %t.s

// RUN: weft-run %s --feed in=200 | FileCheck %s --check-prefix=VALUE
// 255 ^ 200 ^ (40000 / 7 mod 256) ^ 0
// VALUE: = [101, 101,

// X86-DAG: vpaddusb {{.*}}ymm
// X86-DAG: vpsubusb {{.*}}ymm
// X86-DAG: vpavgb {{.*}}ymm
// X86-DAG: vpmulhuw {{.*}}ymm
// ARM-DAG: uqadd v
// ARM-DAG: urhadd v
graph.def @narrow {
  graph.placeholder @in : tensor<3x64xui8>
  graph.stage @wide(%c, %x) -> i16 {
    %0 = graph.at @in[%c, %x] : i8
    %1 = arith.extui %0 : i8 to i16
    graph.yield %1 : i16
  }
  graph.stage @f(%x) -> i8 {
    %one = arith.constant 1 : i16
    %seven = arith.constant 7 : i16
    %most = arith.constant 255 : i16
    %a = graph.at @wide[0, %x] : i16
    %b = graph.at @wide[1, %x] : i16
    %c = graph.at @wide[2, %x] : i16
    %0 = arith.addi %a, %b : i16
    %1 = arith.minui %0, %most : i16
    %saturated = arith.trunci %1 : i16 to i8
    %2 = arith.addi %b, %c : i16
    %3 = arith.addi %2, %one : i16
    %4 = arith.shrui %3, %one : i16
    %mean = arith.trunci %4 : i16 to i8
    %5 = arith.muli %a, %c : i16
    %6 = arith.divui %5, %seven : i16
    %quotient = arith.trunci %6 : i16 to i8
    %7 = arith.xori %saturated, %mean : i8
    %8 = arith.xori %7, %quotient : i8
    %zero = arith.constant 0 : i16
    %9 = arith.subi %a, %c : i16
    %10 = arith.maxsi %9, %zero : i16
    %excess = arith.trunci %10 : i16 to i8
    %11 = arith.xori %8, %excess : i8
    graph.yield %11 : i8
  }
  graph.realize @out = @f[64] : tensor<64xi8>
  graph.entry @run fetches [@out]
}

schedule.def @fast for @narrow {
  schedule.stage @f { schedule.vectorize x by native }
}
