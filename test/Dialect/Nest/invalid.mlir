// RUN: weft-opt %s --split-input-file --verify-diagnostics

func.func @tensor_extents(%m: memref<?xf32>) {
  nest.pipeline @g {
    // expected-error @below {{has 0 extents, but needs 1}}
    nest.tensor @t = %m[] : memref<?xf32>
  }
  return
}

// -----

func.func @limit_outside_pipeline(%n: index) {
  // expected-error @below {{expects parent op 'nest.pipeline'}}
  nest.limit @f [] if %n
  return
}

// -----

func.func @check_strings(%ok: i1, %n: index) {
  // expected-error @below {{has 1 strings, but needs 2}}
  nest.check %ok else 1 ["text"](%n)
  return
}

// -----

func.func @check_note(%ok: i1) {
  // expected-error @below {{needs a name location as its note}}
  nest.check %ok else 1 ["text"]() {note = loc(unknown)}
  return
}

// -----

func.func @loop_kind(%n: index) {
  // expected-error @below {{expected serial, parallel, vector or unrolled}}
  nest.for sideways %i = %n to %n {
  }
  return
}

// -----

func.func @loop_variable(%n: index) {
  // expected-error @below {{needs one variable of type index}}
  "nest.for"(%n, %n) <{kind = 0 : i32}> ({
  ^bb0(%i: i32):
  }) : (index, index) -> ()
  return
}

// -----

func.func @region_without_produce(%n: index) {
  %f = nest.storage "f" [] if %n {dimensions = []} : <0, f32>
  // expected-error @below {{needs a 'nest.produce' after it}}
  %needed = nest.region "f" of %f [] if %n within [] if %n : <0, f32>
  return
}

// -----

func.func @region_without_storage(%n: index, %f: !nest.buffer<0, f32>) {
  // expected-error @below {{needs the result of a 'nest.storage'}}
  %needed = nest.region "f" of %f [] if %n within [] if %n : <0, f32>
  nest.produce {}
  return
}

// -----

func.func @region_dimension(%n: index) {
  %f = nest.storage "f" [] if %n {dimensions = []} : <0, f32>
  // expected-error @below {{names the missing dimension 0}}
  %needed = nest.region "f" of %f [] if %n within [] if %n
      {fixed = array<i32: 0>} : <0, f32>
  nest.produce {}
  return
}

// -----

func.func @region_ranges(%n: index) {
  %f = nest.storage "f" [] if %n {dimensions = []} : <0, f32>
  // expected-error @below {{has 1 ranges, but needs 0}}
  %needed = nest.region "f" of %f [%n to %n] if %n within [%n to %n] if %n
      : <0, f32>
  nest.produce {}
  return
}

// -----

func.func @storage_dimensions(%n: index) {
  // expected-error @below {{has 0 dimensions, but needs 1}}
  %f = nest.storage "f" [%n to %n] if %n {dimensions = []} : <1, f32>
  return
}

// -----

func.func @storage_entries(%n: index) {
  // expected-error @below {{has 2 entries, but needs 1}}
  %f = nest.storage "f" [%n to %n] if %n
      {dimensions = ["x"], folds = array<i64: 2, 2>} : <1, f32>
  return
}

// -----

func.func @storage_negative(%n: index) {
  // expected-error @below {{has a negative entry}}
  %f = nest.storage "f" [%n to %n] if %n
      {dimensions = ["x"], alignments = array<i64: -1>} : <1, f32>
  return
}

// -----

func.func @storage_order(%n: index) {
  // expected-error @below {{needs a permutation as its order}}
  %f = nest.storage "f" [%n to %n] if %n
      {dimensions = ["x"], order = array<i64: 1>} : <1, f32>
  return
}

// -----

func.func @storage_tensor(%n: index, %m: memref<i32>) {
  // expected-error @below {{does not fit its tensor}}
  %f = nest.storage "f" [] if %n in %m : memref<i32> {dimensions = []} : <0, f32>
  return
}

// -----

func.func @alloc_layout() {
  // expected-error @below {{needs the identity layout}}
  %f = nest.alloc "f"() : memref<4xf32, strided<[2]>>
  return
}

// -----

func.func @alloc_extents() {
  // expected-error @below {{has 0 extents, but needs 1}}
  %f = nest.alloc "f"() : memref<?xf32>
  return
}

// -----

func.func @load_subscripts(%f: !nest.buffer<1, f32>) {
  // expected-error @below {{has 0 subscripts, but needs 1}}
  %v = nest.load %f[] : <1, f32>
  return
}

// -----

func.func @store_subscripts(%f: !nest.buffer<1, f32>, %v: f32) {
  // expected-error @below {{has 0 subscripts, but needs 1}}
  nest.store "f" %v into %f[] : <1, f32>
  return
}

// -----

func.func @store_combiners(%f: !nest.buffer<0, f32>, %v: f32) {
  // expected-error @below {{has 0 combiners, but needs 1}}
  nest.store "f" %v into %f[] {combiners = []} : <0, f32>
  return
}

// -----

func.func @accumulate_body(%m: memref<i32>, %v: i32) {
  // expected-error @below {{needs a body that combines two elements into one}}
  nest.accumulate addi %v into %m[] : memref<i32> {
  ^bb0(%old: i32):
    nest.yield %old : i32
  }
  return
}

// -----

func.func @accumulate_subscripts(%m: memref<4xi32>, %v: i32) {
  // expected-error @below {{has 0 subscripts, but needs 1}}
  nest.accumulate addi %v into %m[] : memref<4xi32> {
  ^bb0(%old: i32, %new: i32):
    %sum = arith.addi %old, %new : i32
    nest.yield %sum : i32
  }
  return
}

// -----

func.func @prefetch_outside_loop(%m: memref<f32>) {
  // expected-error @below {{needs a 'nest.for' as its parent}}
  nest.prefetch %m [] ahead 1 : memref<f32>
  return
}

// -----

func.func @prefetch_ranges(%m: memref<4xf32>, %n: index) {
  nest.for serial %i = %n to %n {
    // expected-error @below {{has 0 ranges, but needs 1}}
    nest.prefetch %m [] ahead 1 : memref<4xf32>
  }
  return
}

// -----

nest.entry @no_kernel(%n: index) {
  // expected-error @below {{names no kernel}}
  nest.call @no_kernel(%n : index)
}

// -----

nest.kernel @kernel(%n: i32) {
}
nest.entry @wrong_types(%n: index) {
  // expected-error @below {{does not pass the types that the kernel takes}}
  nest.call @kernel(%n : index)
}

// -----

nest.kernel @kernel(%buffer: memref<f32> {nest.written}) {
}
nest.entry @wrong_effects(%buffer: memref<f32>) {
  // expected-error @below {{and its kernel disagree on whether argument 0 is written}}
  nest.call @kernel reads(%buffer : memref<f32>)
}

// -----

// expected-error @below {{has an unknown or malformed attribute "nest.range" on argument 0}}
nest.kernel @range(%n: index {nest.range = array<i64: 1>}) {
}

// -----

// expected-error @below {{has an unknown or malformed attribute "nest.counter"}}
nest.entry @attribute(%n: index) attributes {nest.counter = []} {
}

// -----

// expected-error @below {{cannot have results}}
nest.entry @results(%n: index) -> i32 {
}
