"""Prints a chain of DEPTH stages, each computed in the loop of its consumer."""

import sys

depth = int(sys.argv[1])

print("graph.def @deep {")
print(f"  graph.placeholder @s{depth} : tensor<4xi32>")
for link in range(depth):
    print(f"""  graph.stage @s{link}(%x) -> i32 {{
    %value = graph.at @s{link + 1}[%x] : i32
    graph.yield %value : i32
  }}""")
print("  graph.realize @out = @s0[4] : tensor<4xi32>")
print("}")
print("schedule.def @nested for @deep {")
for link in range(1, depth):
    print(f"  schedule.stage @s{link} {{ schedule.compute_at @s{link - 1} x }}")
print("}")
