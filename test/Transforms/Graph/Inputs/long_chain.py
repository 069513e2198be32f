"""Prints a graph of about 10,000 nodes that form one chain."""

LINKS = 2000

print("graph.def @chain {")
print("  graph.constant @r0 = dense<1> : tensor<i32>")
print("  graph.variable @v : tensor<i32> = @r0")
print("  graph.initializer @init")
for i in reversed(range(1, LINKS + 1)):
    print(f"  graph.read @r{i} = @v after [@g{i}]")
    print(f"  graph.group @g{i} after [@a{i}]")
    print(f"  graph.assign @a{i}(@v, @t{i})")
    print(f"  graph.realize @t{i} = @p{i}[] : tensor<i32>")
    print(f"  graph.pad @p{i}() = @r{i - 1} edge")
print(f"  graph.variable @w : tensor<i32> = @r{LINKS}")
print(f"  graph.entry @run fetches [@r{LINKS}]")
print("  graph.entry @start fetches [@init]")
print("}")
