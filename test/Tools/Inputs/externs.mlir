// `span` gives the sum of a footprint's ends, plus 1000 times the coordinate x.
graph.def @g {
  graph.placeholder @in : tensor<?x?xi32>
  graph.pad @edge(y, x) = @in edge
  graph.stage @ends(%y, %x) -> i32 {
    %first = graph.at @edge[%y - 1, %x] : i32
    %last = graph.at @edge[%y + 1, %x] : i32
    %sum = graph.extern "span"(%first to %last : i32) : i32
    graph.yield %sum : i32
  }
  graph.stage @steps(%y, %x) -> i32 {
    %here = graph.at @ends[%y, %x] : i32
    %below = graph.at @ends[%y + 1, %x] : i32
    %sum = arith.addi %here, %below : i32
    %real = arith.sitofp %sum : i32 to f32
    %limit = arith.constant 100000 : i32
    %fits = arith.cmpi slt, %sum, %limit : i32
    graph.assert %fits, "{} is over 100% at {{{}}}" (%real, %x : f32, index)
    graph.yield %sum : i32
  }
  graph.realize @out = @steps[dim(@in, 0), dim(@in, 1)] : tensor<?x?xi32>
  graph.entry @run fetches [@out]
}

schedule.def @sliding for @g {
  schedule.stage @ends {
    schedule.store_root
    schedule.compute_at @steps y
  }
  schedule.stage @edge {
    schedule.store_root
    schedule.compute_at @steps y
  }
}

schedule.def @tiles for @g {
  schedule.stage @ends {
    schedule.split x into xo, xi by 2 tail guard
    schedule.reorder xo, y, xi
    schedule.reorder_storage x, y
  }
  schedule.stage @edge { schedule.compute_at @ends xo }
}

schedule.def @inlined for @g {
  schedule.stage @edge { schedule.compute_inline }
}

schedule.def @lanes for @g {
  schedule.stage @ends { schedule.vectorize x by 4 }
}
