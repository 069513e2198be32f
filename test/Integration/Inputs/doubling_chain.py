"""Prints a graph whose inlined size doubles with each stage."""

LENGTH = 40

print("""graph.def @chain {
  graph.stage @s0(%x) -> i32 {
    %value = arith.index_cast %x : index to i32
    graph.yield %value : i32
  }""")
for link in range(1, LENGTH + 1):
    print(f"""  graph.stage @s{link}(%x) -> i32 {{
    %even = graph.at @s{link - 1}[%x * 2] : i32
    %odd = graph.at @s{link - 1}[%x * 2 + 1] : i32
    %product = arith.muli %even, %odd : i32
    graph.yield %product : i32
  }}""")
print(f"""  graph.realize @out = @s{LENGTH}[1] : tensor<1xi32>
}}
schedule.def @inlined for @chain {{}}""")
