"""Prints modules that each have a chain of ops, and one op that Weft leaves."""

import sys

modules, length = map(int, sys.argv[1:])
for _ in range(modules):
    print(
        "module { func.func @f(%0: tensor<64x64xf32>, %n: index) -> tensor<64x64xf32> {"
    )
    for i in range(length):
        print(f"%{i + 1} = tosa.{'add' if i % 2 else 'sub'} %{i}, %0")
        print(": (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>")
    print(f"vector.print %n : index\nreturn %{length} : tensor<64x64xf32> }} }}")
