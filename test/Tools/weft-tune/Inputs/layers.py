"""Prints a graph of ten kernels. Each adds a matrix to its transpose."""

print("graph.def @layers {\n  graph.placeholder @t0 : tensor<96x96xi32>")
for n in range(1, 11):
    print(f"""  graph.stage @s{n}(%y, %x) -> i32 {{
    %a = graph.at @t{n - 1}[%y, %x] : i32
    %b = graph.at @t{n - 1}[%x, %y] : i32
    %c = arith.addi %a, %b : i32
    graph.yield %c : i32
  }}
  graph.realize @t{n} = @s{n}[96, 96] : tensor<96x96xi32>""")
print("  graph.entry @run feeds [@t0] fetches [@t10]\n}")
