// RUN: weft-opt %s --weft-decompose-computes --split-input-file --verify-diagnostics

graph.def @g {
  graph.placeholder @v : tensor<4xf32>
  graph.placeholder @i : tensor<4x1xi32>
  graph.compute @out(%v = @v : tensor<4xf32>, %i = @i : tensor<4x1xi32>) -> tensor<4xf32> {
    // expected-error @below {{Weft cannot take this 'bufferization.alloc_tensor'}}
    %r = bufferization.alloc_tensor() copy(%v) : tensor<4xf32>
    graph.yield %r : tensor<4xf32>
  }
}

// -----

graph.def @g {
  graph.placeholder @v : tensor<4xf32>
  graph.placeholder @i : tensor<4x1xi32>
  graph.compute @out(%v = @v : tensor<4xf32>, %i = @i : tensor<4x1xi32>) -> tensor<?xf32> {
    %c0 = arith.constant 0 : index
    %e = tensor.extract %i[%c0, %c0] : tensor<4x1xi32>
    // expected-note @below {{this one does not}}
    %n = arith.index_cast %e : i32 to index
    // expected-error @below {{a size must follow from shapes, constants and scalar arguments}}
    %r = tensor.empty(%n) : tensor<?xf32>
    graph.yield %r : tensor<?xf32>
  }
}

// -----

graph.def @g {
  graph.placeholder @v : tensor<4xf32>
  graph.placeholder @i : tensor<4x1xi32>
  graph.compute @out(%v = @v : tensor<4xf32>, %i = @i : tensor<4x1xi32>) -> tensor<4xf32> {
    // expected-error @below {{it gives the type 'tensor<4xf128>'}}
    %w = arith.extf %v : tensor<4xf32> to tensor<4xf128>
    %r = arith.truncf %w : tensor<4xf128> to tensor<4xf32>
    graph.yield %r : tensor<4xf32>
  }
}

// -----

graph.def @g {
  graph.placeholder @v : tensor<4xf32>
  graph.placeholder @i : tensor<4x1xi32>
  graph.compute @out(%v = @v : tensor<4xf32>, %i = @i : tensor<4x1xi32>) -> tensor<4xf32> {
    // expected-error @below {{the resource 'missing' holds 0 bytes, but 'tensor<4xf32>' needs 16}}
    %r = arith.constant dense_resource<missing> : tensor<4xf32>
    graph.yield %r : tensor<4xf32>
  }
}

// -----

graph.def @g {
  graph.placeholder @v : tensor<4xf32>
  graph.placeholder @i : tensor<4x1xi32>
  graph.compute @out(%v = @v : tensor<4xf32>, %i = @i : tensor<4x1xi32>) -> tensor<4xf32> {
    // expected-error @below {{'graph.loops' has 2 names, but this op has 1 loops}}
    %r = arith.negf %v {graph.loops = ["y", "x"]} : tensor<4xf32>
    graph.yield %r : tensor<4xf32>
  }
}

// -----

graph.def @g {
  graph.placeholder @v : tensor<4xf32>
  graph.placeholder @i : tensor<4x1xi32>
  graph.compute @out(%v = @v : tensor<4xf32>, %i = @i : tensor<4x1xi32>) -> tensor<4xf32> {
    // expected-error @below {{'graph.loops' must be a list of strings}}
    %r = arith.negf %v {graph.loops = ["a b"]} : tensor<4xf32>
    graph.yield %r : tensor<4xf32>
  }
}

// -----

graph.def @g {
  graph.placeholder @v : tensor<4xf32>
  graph.placeholder @i : tensor<4x1xi32>
  graph.compute @out(%v = @v : tensor<4xf32>, %i = @i : tensor<4x1xi32>) -> tensor<4xf32> {
    // expected-error @below {{'graph.name' must be a string that is not empty}}
    %r = arith.negf %v {graph.name = 1} : tensor<4xf32>
    graph.yield %r : tensor<4xf32>
  }
}

// -----

graph.def @g {
  graph.placeholder @v : tensor<4xf32>
  graph.placeholder @i : tensor<4x1xi32>
  graph.compute @out(%v = @v : tensor<4xf32>, %i = @i : tensor<4x1xi32>) -> tensor<4xf32> {
    %r = linalg.map ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) (%x: f32, %old: f32) {
      // expected-error @below {{Weft cannot take this 'vector.print'}}
      vector.print %x : f32
      linalg.yield %x : f32
    }
    graph.yield %r : tensor<4xf32>
  }
}

// -----

graph.def @g {
  graph.placeholder @v : tensor<4xf32>
  graph.placeholder @i : tensor<4x1xi32>
  graph.compute @out(%v = @v : tensor<4xf32>, %i = @i : tensor<4x1xi32>) -> tensor<4xf32> {
    %zero = arith.constant dense<0.0> : tensor<f32>
    // expected-error @below {{a partial result is used by an assertion, or by a result with another indexing map}}
    %r, %sum = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
        outs(%v, %zero : tensor<4xf32>, tensor<f32>) {
    ^bb0(%x: f32, %partial: f32):
      %next = arith.addf %x, %partial : f32
      linalg.yield %next, %next : f32, f32
    } -> (tensor<4xf32>, tensor<f32>)
    graph.yield %r : tensor<4xf32>
  }
}

// -----

graph.def @g {
  graph.placeholder @v : tensor<4xf32>
  graph.compute @out(%v = @v : tensor<4xf32>) -> tensor<4xf32> {
    %r = linalg.map ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) (%x: f32, %old: f32) {
      %i = linalg.index 0 : index
      // expected-error @below {{it makes a tensor inside the body of 'linalg.map'}}
      %table = tensor.from_elements %x, %x, %old, %old : tensor<4xf32>
      %y = tensor.extract %table[%i] : tensor<4xf32>
      linalg.yield %y : f32
    }
    graph.yield %r : tensor<4xf32>
  }
}
