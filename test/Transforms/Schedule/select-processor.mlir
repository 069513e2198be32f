// RUN: weft-opt %s --weft-select-processor | FileCheck %s --check-prefix=HOST
// RUN: weft-opt %s --weft-select-processor="triple=aarch64-linux-gnu cpu=cortex-a76" \
// RUN:   | FileCheck %s --check-prefix=ARM
// RUN: weft-opt %s --weft-select-processor="triple=x86_64-linux-gnu cpu=haswell" \
// RUN:   --weft-select-processor | FileCheck %s --check-prefix=KEPT

// HOST: module {
// ARM: #llvm.target<triple = "aarch64-unknown-linux-gnu", chip = "cortex-a76">
// KEPT: #llvm.target<triple = "x86_64-unknown-linux-gnu", chip = "haswell">

// RUN: not weft-opt %s --weft-select-processor="triple=x86_64-linux-gnu cpu=haswel" \
// RUN:   2>&1 | FileCheck %s --check-prefix=TYPO
// TYPO: error: LLVM knows no x86_64 processor 'haswel'
// TYPO: 'haswell'

// LLVM would abort on a processor without 64 bits.
// RUN: not weft-opt %s --weft-select-processor="triple=x86_64-linux-gnu cpu=i386" \
// RUN:   2>&1 | FileCheck %s --check-prefix=NARROW
// NARROW: error: LLVM knows no x86_64 processor 'i386'

// RUN: not weft-opt %s --weft-select-processor=triple=armv7-linux-gnueabi 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TRIPLE
// RUN: not weft-opt %s --weft-select-processor=triple=x86_64-linux-gnux32 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TRIPLE
// RUN: not weft-opt %s --weft-select-processor=triple=nonsense 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TRIPLE
// TRIPLE: error: the triple '{{.*}}' is not supported; use x86_64-linux-gnu or

module {
}
