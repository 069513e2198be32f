// Functions on tensors, with dynamic shapes, down to empty ones.

// DEFINE: %{schedule} = none
// DEFINE: %{run} = weft-run %s --check-memory --schedule %{schedule} --graph
// DEFINE: %{all} = \
// DEFINE:   %{run} pad --feed 'arg0=[1, 2]' --feed arg1=2 --then --feed 'arg0=[]' --feed arg1=1 > %t && \
// DEFINE:   %{run} concat --feed 'arg0=[1, 2]' --feed 'arg1=[3]' --then --feed 'arg0=[]' --feed 'arg1=[3]' >> %t && \
// DEFINE:   %{run} insert --feed 'arg0=[1, 2]' --feed 'arg1=[0, 0, 0, 0, 0]' --feed arg2=3 \
// DEFINE:     --then --feed 'arg0=[]' --feed 'arg1=[5, 5]' --feed arg2=1 >> %t && \
// DEFINE:   %{run} reshape --feed 'arg0=[[1, 2, 3], [4, 5, 6]]' >> %t && \
// DEFINE:   %{run} broadcast --feed 'arg0=[[1], [2]]' --feed 'arg1=[[10, 20, 30]]' \
// DEFINE:     --then --feed 'arg0=[[1, 2]]' --feed 'arg1=[[10, 20]]' >> %t && \
// DEFINE:   %{run} guarded --feed 'arg0=[1, 2, 3]' >> %t && \
// DEFINE:   %{run} scatter --feed 'arg0=[1, 2, 3]' >> %t && \
// DEFINE:   %{run} window --feed 'arg0=[1, 2, 3, 4]' --feed 'arg1=[2]' >> %t && \
// DEFINE:   %{run} pack --feed 'arg0=[1, 2, 3, 4, 5]' >> %t && \
// DEFINE:   %{run} small --feed 'arg0=[200, 100]' >> %t && \
// DEFINE:   FileCheck %s < %t
// RUN: %{all}
// REDEFINE: %{schedule} = auto
// RUN: %{all}

// CHECK:      [0, 1, -1, -2, 4]
// CHECK-NEXT: [0, 1]
func.func @pad(%v: tensor<?xi32>, %low: index) -> tensor<?xi32> {
  %zero = arith.constant 0 : i32
  %negated = tosa.sub %v, %v : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  %source = arith.subi %negated, %v : tensor<?xi32>
  %padded = tensor.pad %source low[%low] high[1] {
  ^bb0(%i: index):
    %position = arith.index_cast %i : index to i32
    tensor.yield %position : i32
  } : tensor<?xi32> to tensor<?xi32>
  return %padded : tensor<?xi32>
}

// CHECK-NEXT: [2, 4, 3, 1, 2]
// CHECK-NEXT: [3]
func.func @concat(%a: tensor<?xi32>, %b: tensor<?xi32>) -> tensor<?xi32> {
  %doubled = arith.addi %a, %a : tensor<?xi32>
  %joined = tensor.concat dim(0) %doubled, %b, %a : (tensor<?xi32>, tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  return %joined : tensor<?xi32>
}

// CHECK-NEXT: [9, 1, 0, 0, 2]
// CHECK-NEXT: [9, 5]
func.func @insert(%part: tensor<?xi32>, %whole: tensor<?xi32>, %stride: index) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %nine = arith.constant 9 : i32
  %n = tensor.dim %part, %c0 : tensor<?xi32>
  %painted = tensor.insert_slice %part into %whole[1] [%n] [%stride] : tensor<?xi32> into tensor<?xi32>
  %marked = tensor.insert %nine into %painted[%c0] : tensor<?xi32>
  return %marked : tensor<?xi32>
}

// CHECK-NEXT: [1, 2, 3, 4, 5, 6]
// CHECK-NEXT{LITERAL}: [[1, 2], [3, 4], [5, 6]]
// CHECK-NEXT{LITERAL}: [[1, 2], [3, 4], [5, 6]]
func.func @reshape(%m: tensor<?x?xi32>) -> (tensor<?xi32>, tensor<?x2xi32>, tensor<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %flat = tensor.collapse_shape %m [[0, 1]] : tensor<?x?xi32> into tensor<?xi32>
  %n = tensor.dim %flat, %c0 : tensor<?xi32>
  %half = arith.divsi %n, %c2 : index
  %pairs = tensor.expand_shape %flat [[0, 1]] output_shape [%half, 2] : tensor<?xi32> into tensor<?x2xi32>
  %rows = tensor.dim %m, %c0 : tensor<?x?xi32>
  %columns = tensor.dim %m, %c1 : tensor<?x?xi32>
  %shape = tensor.from_elements %columns, %rows : tensor<2xindex>
  %turned = tensor.reshape %m(%shape) : (tensor<?x?xi32>, tensor<2xindex>) -> tensor<?x?xi32>
  return %flat, %pairs, %turned : tensor<?xi32>, tensor<?x2xi32>, tensor<?x?xi32>
}

// CHECK-NEXT{LITERAL}: [[10, 20, 30], [10, 20, 30]]
// CHECK-NEXT{LITERAL}: [[10, 20]]
func.func @broadcast(%a: tensor<?x?xi32>, %b: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %sum = tosa.add %a, %b : (tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  %back = tosa.sub %sum, %a : (tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  return %back : tensor<?x?xi32>
}

// A box around these reads would be out of bounds.
// CHECK-NEXT: [2, 3, 1]
// CHECK-NEXT: [2, 3, -1]
func.func @guarded(%v: tensor<3xi32>) -> (tensor<3xi32>, tensor<3xi32>) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %none = arith.constant -1 : i32
  %wrapped = tensor.generate {
  ^bb0(%i: index):
    %next = affine.apply affine_map<(i) -> (i + 1)>(%i)
    %inside = arith.cmpi slt, %next, %c3 : index
    %at = arith.select %inside, %next, %c0 : index
    %value = tensor.extract %v[%at] : tensor<3xi32>
    tensor.yield %value : i32
  } : tensor<3xi32>
  %cut = tensor.generate {
  ^bb0(%i: index):
    %next = affine.apply affine_map<(i) -> (i + 1)>(%i)
    %inside = arith.cmpi slt, %next, %c3 : index
    %value = scf.if %inside -> i32 {
      %read = tensor.extract %v[%next] : tensor<3xi32>
      scf.yield %read : i32
    } else {
      scf.yield %none : i32
    }
    tensor.yield %value : i32
  } : tensor<3xi32>
  return %wrapped, %cut : tensor<3xi32>, tensor<3xi32>
}

// Outputs whose maps are no permutations, and differ.
// CHECK-NEXT{LITERAL}: [[1, 0, 0], [0, 2, 0], [0, 0, 3]]
// CHECK-NEXT: [0, 1, 0, 2, 0, 3]
func.func @scatter(%v: tensor<3xi32>) -> (tensor<3x3xi32>, tensor<6xi32>) {
  %square = arith.constant dense<0> : tensor<3x3xi32>
  %row = arith.constant dense<0> : tensor<6xi32>
  %diagonal, %spread = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i, i)>, affine_map<(i) -> (2 * i + 1)>],
      iterator_types = ["parallel"]}
      ins(%v : tensor<3xi32>) outs(%square, %row : tensor<3x3xi32>, tensor<6xi32>) {
  ^bb0(%x: i32, %a: i32, %b: i32):
    linalg.yield %x, %x : i32, i32
  } -> (tensor<3x3xi32>, tensor<6xi32>)
  return %diagonal, %spread : tensor<3x3xi32>, tensor<6xi32>
}

// An offset that depends on data.
// CHECK-NEXT: [6, 8]
func.func @window(%v: tensor<4xi32>, %start: tensor<1xi32>) -> tensor<2xi32> {
  %c0 = arith.constant 0 : index
  %read = tensor.extract %start[%c0] : tensor<1xi32>
  %offset = arith.index_cast %read : i32 to index
  %doubled = arith.addi %v, %v : tensor<4xi32>
  %part = tensor.extract_slice %doubled[%offset] [2] [1] : tensor<4xi32> to tensor<2xi32>
  return %part : tensor<2xi32>
}

// CHECK-NEXT{LITERAL}: [[1, 2], [3, 4], [5, 7]]
// CHECK-NEXT: [1, 2, 3, 4, 5]
func.func @pack(%v: tensor<5xi32>) -> (tensor<3x2xi32>, tensor<5xi32>) {
  %seven = arith.constant 7 : i32
  %empty = tensor.empty() : tensor<3x2xi32>
  %tiles = linalg.pack %v padding_value(%seven : i32) inner_dims_pos = [0] inner_tiles = [2] into %empty : tensor<5xi32> -> tensor<3x2xi32>
  %flat = linalg.unpack %tiles inner_dims_pos = [0] inner_tiles = [2] into %v : tensor<3x2xi32> -> tensor<5xi32>
  return %tiles, %flat : tensor<3x2xi32>, tensor<5xi32>
}

// Unsigned and `index` elements, and a resource of bits.
// CHECK-NEXT: tensor<2xui8> = [150, 100]
// CHECK-NEXT: tensor<2xi64> = [4, 5]
// CHECK-NEXT: tensor<3xi1> = [true, false, true]
func.func @small(%v: tensor<2xui8>) -> (tensor<2xui8>, tensor<2xindex>, tensor<3xi1>) {
  %clamped = tosa.clamp %v {min_val = 0 : ui8, max_val = 150 : ui8} : (tensor<2xui8>) -> tensor<2xui8>
  %indices = arith.constant dense<[4, 5]> : tensor<2xindex>
  %bits = arith.constant dense_resource<bits> : tensor<3xi1>
  return %clamped, %indices, %bits : tensor<2xui8>, tensor<2xindex>, tensor<3xi1>
}

// What upstream leaves undefined is an error.

// RUN: not %{run} broadcast --feed 'arg0=[[1, 2]]' --feed 'arg1=[[1, 2, 3]]' 2>&1 | FileCheck %s --check-prefix=MISFIT
// MISFIT: error: the shapes do not fit: dimension 1 of operand 0 has the extent 2, but needs 3
// RUN: not %{run} reshape --feed 'arg0=[[1, 2, 3]]' 2>&1 | FileCheck %s --check-prefix=ODD
// ODD: error: the shapes do not fit: {{.*}} has the extent 2, but needs 3
// RUN: not %{run} insert --feed 'arg0=[1, 2]' --feed 'arg1=[0, 0, 0]' --feed arg2=2 2>&1 | FileCheck %s --check-prefix=SLICE
// SLICE: error: this slice is out of bounds: dimension 0 of the shape has the extent 3, but the slice goes from 1 to 3
// RUN: not %{run} window --feed 'arg0=[1, 2, 3, 4]' --feed 'arg1=[3]' 2>&1 | FileCheck %s --check-prefix=WINDOW
// WINDOW: error: 'addi_tensor' is read out of bounds: at [4]
// RUN: not %{run} pad --feed 'arg0=[1]' --feed arg1=-3 2>&1 | FileCheck %s --check-prefix=NEGATIVE
// NEGATIVE: error: this op would give a shape with the extent -1

{-#
  dialect_resources: {
    builtin: {
      bits: "0x01000000010001"
    }
  }
#-}
