// RUN: weft-opt %s --weft-narrow-saturation --canonicalize | FileCheck %s

// CHECK-LABEL: nest.kernel @saturating
// CHECK: %[[ROOM:.*]] = arith.xori %arg0, %c-1_i8
// CHECK: %[[ADDED:.*]] = arith.minui %arg1, %[[ROOM]]
// CHECK: arith.addi %arg0, %[[ADDED]] : i8
// CHECK: %[[LARGER:.*]] = arith.maxui %arg0, %c20_i8
// CHECK: arith.subi %[[LARGER]], %c20_i8
nest.kernel @saturating(%a: i8, %b: i8) {
  %c0 = arith.constant 0 : i32
  %c20 = arith.constant 20 : i32
  %c255 = arith.constant 255 : i32
  %x = arith.extui %a : i8 to i32
  %y = arith.extui %b : i8 to i32
  %sum = arith.addi %x, %y : i32
  %capped = arith.minsi %c255, %sum : i32
  %difference = arith.subi %x, %c20 : i32
  %floored = arith.maxsi %difference, %c0 : i32
  vector.print %capped : i32
  vector.print %floored : i32
}

// CHECK-LABEL: nest.kernel @not_saturating
// CHECK-NOT: : i8{{$}}
nest.kernel @not_saturating(%a: i8, %b: i8) {
  %c0 = arith.constant 0 : i32
  %c127 = arith.constant 127 : i32
  %c255 = arith.constant 255 : i32
  %c256 = arith.constant 256 : i32
  %x = arith.extui %a : i8 to i32
  %signed = arith.extsi %b : i8 to i32
  %twice = arith.addi %x, %x : i32
  %other_limit = arith.minsi %twice, %c127 : i32
  %mixed = arith.addi %x, %signed : i32
  %other_sign = arith.minsi %mixed, %c255 : i32
  %difference = arith.subi %x, %c256 : i32
  %too_large = arith.maxsi %difference, %c0 : i32
  vector.print %other_limit : i32
  vector.print %other_sign : i32
  vector.print %too_large : i32
}
