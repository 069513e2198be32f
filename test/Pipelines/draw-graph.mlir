// RUN: weft-opt %s --weft-draw-graph=output=%t.dot -o %t.after
// RUN: FileCheck %s --match-full-lines < %t.dot
// RUN: weft-opt %s | cmp - %t.after
// RUN: weft-opt %s --weft-draw-graph=schedule=none -o /dev/null \
// RUN:   | FileCheck %s --check-prefix=NONE --implicit-check-not=inlined \
// RUN:     --implicit-check-not=fused --implicit-check-not=cylinder

// CHECK:      digraph {
// CHECK-NEXT:   graph [label="edges\n" + "schedule sliding\n", {{.*}}
// CHECK-NEXT:   node {{.*}}
// CHECK-NEXT:   n[[#IN:]] [label="input\n" + "placeholder\n" + "tensor<?x?xf32>\n", shape=ellipse];
// CHECK-NEXT:   n[[#OUT:]] [label="out\n" + "realize\n" + "tensor<?x?xf32>\n", shape=ellipse];
// CHECK-NEXT:   subgraph cluster0 {
// CHECK-NEXT:     graph [label="for band\n", fillcolor=white];
// CHECK-NEXT:     allocate[[#SUM:]] [label="allocate sum\n", shape=cylinder, {{.*}}
// CHECK-NEXT:     subgraph cluster1 {
// CHECK-NEXT:       graph [label="for strip: 2\n", fillcolor=white];
// CHECK-NEXT:       store[[#SUM]] [label="store sum\n", shape=cylinder, {{.*}}
// CHECK-NEXT:       store[[#GAP:]] [label="store gap\n", shape=cylinder, {{.*}}
// CHECK-NEXT:       subgraph cluster2 {
// CHECK-NEXT:         graph [label="for row: 8\n", fillcolor=white];
// CHECK-NEXT:         subgraph cluster3 {
// CHECK-NEXT:           graph [label="fused: sum, gap\n" + "for y\n", fillcolor=palegreen];
// CHECK-NEXT:           n[[#PAD:]] [label="padded\n" + "inlined\n", style=dashed];
// CHECK-NEXT:           subgraph cluster4 {
// CHECK-NEXT:             graph [label="for x\n", fillcolor=white];
// CHECK-NEXT:             n[[#SUM]] [label="sum\n", {{.*}}
// CHECK-NEXT:           }
// CHECK-NEXT:           subgraph cluster5 {
// CHECK-NEXT:             graph [label="for x\n", fillcolor=white];
// CHECK-NEXT:             n[[#GAP]] [label="gap\n", {{.*}}
// CHECK-NEXT:           }
// CHECK-NEXT:         }
// CHECK-NEXT:         subgraph cluster6 {
// CHECK-NEXT:           graph [label="for xo\n" + "vector xi: 4\n", fillcolor=white];
// CHECK-NEXT:           n[[#MIX:]] [label="mix\n", {{.*}}
// CHECK-NEXT:         }
// CHECK-NEXT:       }
// CHECK-NEXT:     }
// CHECK-NEXT:   }
// CHECK-NEXT:   n[[#IN]] -> n[[#PAD]];
// CHECK-NEXT:   n[[#PAD]] -> n[[#SUM]];
// CHECK-NEXT:   n[[#PAD]] -> n[[#GAP]];
// CHECK-NEXT:   n[[#SUM]] -> n[[#MIX]];
// CHECK-NEXT:   n[[#GAP]] -> n[[#MIX]];
// CHECK-NEXT:   n[[#MIX]] -> n[[#OUT]];
// CHECK-NEXT:   n[[#IN]] -> n[[#OUT]] [style=dotted, color=gray50];
// CHECK-NEXT:   allocate[[#SUM]] -> n[[#SUM]] {{.*}}
// CHECK-NEXT:   store[[#SUM]] -> n[[#SUM]] {{.*}}
// CHECK-NEXT:   store[[#GAP]] -> n[[#GAP]] {{.*}}
// CHECK-NEXT: }
// NONE:       "edges\n" + "schedule none\n"
// NONE-COUNT-4: graph [label="for y\n" + "for x\n"
graph.def @edges {
  graph.placeholder @input : tensor<?x?xf32>
  graph.pad @padded(y, x) = @input edge
  graph.stage @sum(%y, %x) -> f32 {
    %left = graph.at @padded[%y, %x - 1] : f32
    %right = graph.at @padded[%y, %x + 1] : f32
    %sum = arith.addf %left, %right : f32
    graph.yield %sum : f32
  }
  graph.stage @gap(%y, %x) -> f32 {
    %left = graph.at @padded[%y, %x - 1] : f32
    %right = graph.at @padded[%y, %x + 1] : f32
    %gap = arith.subf %left, %right : f32
    graph.yield %gap : f32
  }
  graph.stage @mix(%y, %x) -> f32 {
    %above = graph.at @sum[%y - 1, %x] : f32
    %below = graph.at @sum[%y + 1, %x] : f32
    %gap = graph.at @gap[%y, %x] : f32
    %both = arith.subf %above, %below : f32
    %mix = arith.mulf %both, %gap : f32
    graph.yield %mix : f32
  }
  graph.realize @out = @mix[dim(@input, 0), dim(@input, 1)] : tensor<?x?xf32>
}

schedule.def @sliding for @edges {
  schedule.stage @mix {
    schedule.split y into strip, row by 8
    schedule.split strip into band, strip by 2
    schedule.split x into xo, xi by 4
    schedule.vectorize xi
  }
  schedule.stage @sum {
    schedule.compute_at @mix row
    schedule.store_at @mix strip
    schedule.hoist_storage @mix band
  }
  schedule.stage @gap {
    schedule.compute_at @mix row
    schedule.store_at @mix strip
    schedule.compute_with @sum y
  }
}

// Data flows through the updates, and into a variable that is assigned.
// CHECK:      digraph {
// CHECK-DAG:  n[[#VAR:]] [label="total\n" + "variable\n" + {{.*}}
// CHECK-DAG:  n[[#READ:]] [label="seen\n" + "read\n" + {{.*}}
// CHECK-DAG:  n[[#COUNT:]] [label="count\n", {{.*}}
// CHECK-DAG:  n[[#ADD:]] [label="add\n" + "updates count\n", {{.*}}
// CHECK-DAG:  n[[#VALUE:]] [label="value\n" + {{.*}}
// CHECK-DAG:  n[[#SAVE:]] [label="save\n" + "assign\n" + {{.*}}
// CHECK:      n[[#COUNT]] -> n[[#ADD]] [style=bold];
// CHECK-NEXT: n[[#ADD]] -> n[[#VALUE]];
// CHECK-NEXT: n[[#SAVE]] -> n[[#VAR]] [color=firebrick];
// CHECK-NEXT: n[[#VALUE]] -> n[[#SAVE]];
// CHECK-NEXT: n[[#VAR]] -> n[[#READ]] [color=firebrick];
// CHECK-NEXT: n[[#SAVE]] -> n[[#READ]] [style=dashed, label=after];
// CHECK-NEXT: }
graph.def @state {
  graph.variable @total : tensor<i32>
  graph.stage @count() -> i32 {
    %zero = arith.constant 0 : i32
    graph.yield %zero : i32
  }
  graph.update @add of @count() over (%r = 0 to 4) {
    %one = arith.constant 1 : i32
    %old = graph.at @count[] : i32
    %new = arith.addi %old, %one : i32
    graph.store %new into [] : i32
  }
  graph.realize @value = @count[] : tensor<i32>
  graph.assign @save(@total, @value)
  graph.read @seen = @total after [@save]
}
