// RUN: weft-opt %s --weft-select-processor=triple=aarch64-linux-gnu \
// RUN:   --weft-zip-transposes | FileCheck %s

// CHECK-LABEL: func.func @four_by_four
// CHECK: %[[A:.*]] = vector.shuffle %arg0, %arg0 [0, 1, 2, 3]
// CHECK: %[[B:.*]] = vector.shuffle %arg0, %arg0 [4, 5, 6, 7]
// CHECK: %[[C:.*]] = vector.shuffle %arg0, %arg0 [8, 9, 10, 11]
// CHECK: %[[D:.*]] = vector.shuffle %arg0, %arg0 [12, 13, 14, 15]
// CHECK: %[[AC0:.*]] = vector.shuffle %[[A]], %[[C]] [0, 4, 1, 5]
// CHECK: %[[AC1:.*]] = vector.shuffle %[[A]], %[[C]] [2, 6, 3, 7]
// CHECK: %[[BD0:.*]] = vector.shuffle %[[B]], %[[D]] [0, 4, 1, 5]
// CHECK: %[[BD1:.*]] = vector.shuffle %[[B]], %[[D]] [2, 6, 3, 7]
// CHECK: vector.shuffle %[[AC0]], %[[BD0]] [0, 4, 1, 5]
// CHECK: vector.shuffle %[[AC0]], %[[BD0]] [2, 6, 3, 7]
// CHECK: vector.shuffle %[[AC1]], %[[BD1]] [0, 4, 1, 5]
// CHECK: vector.shuffle %[[AC1]], %[[BD1]] [2, 6, 3, 7]
func.func @four_by_four(%v: vector<16xf32>) -> vector<16xf32> {
  %t = vector.shuffle %v, %v [0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15]
      : vector<16xf32>, vector<16xf32>
  return %t : vector<16xf32>
}

// CHECK-LABEL: func.func @almost
// CHECK-NEXT: vector.shuffle
// CHECK-NEXT: return
func.func @almost(%v: vector<16xf32>) -> vector<16xf32> {
  %t = vector.shuffle %v, %v [0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 15, 11]
      : vector<16xf32>, vector<16xf32>
  return %t : vector<16xf32>
}

// CHECK-LABEL: func.func @short_column
// CHECK: %[[TOP:.*]] = vector.shuffle %arg0, %arg0 [0, 1]
// CHECK: %[[BOTTOM:.*]] = vector.shuffle %arg0, %arg0 [4, 5]
// CHECK: %[[COLUMN:.*]] = vector.shuffle %[[TOP]], %[[BOTTOM]] [1, 3]
// CHECK: return %[[COLUMN]]
func.func @short_column(%v: vector<8xi16>) -> vector<2xi16> {
  %t = vector.shuffle %v, %v [1, 5] : vector<8xi16>, vector<8xi16>
  return %t : vector<2xi16>
}

// CHECK-LABEL: func.func @odd_column
// CHECK: %[[TOP:.*]] = vector.shuffle %{{.*}} [1, 3, 5] : vector<3xi16>
// CHECK: %[[BOTTOM:.*]] = vector.shuffle %{{.*}} [1, 3, 5] : vector<3xi16>
// CHECK: vector.shuffle %[[TOP]], %[[BOTTOM]] [0, 2, 4]
func.func @odd_column(%v: vector<12xi16>) -> vector<3xi16> {
  %t = vector.shuffle %v, %v [1, 5, 9] : vector<12xi16>, vector<12xi16>
  return %t : vector<3xi16>
}
