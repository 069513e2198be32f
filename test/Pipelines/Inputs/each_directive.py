"""Gives each directive to stock mlir-opt twice, in a schedule.def and in a script."""

import re
import subprocess
import sys
from pathlib import Path

PLUGIN, REFERENCE = sys.argv[1:]

PAYLOAD = """
!x = tensor<1x16x10x10xf32>
!y = tensor<1x16x8x8xf32>
#all = affine_map<(n, c, y, x) -> (n, c, y, x)>
#channel = affine_map<(n, c, y, x) -> (c)>
func.func @layer(%x: !x) -> !y {
  %w = arith.constant dense<WEIGHTS> : tensor<16x16x3x3xf32>
  %s = arith.constant dense<SCALES> : tensor<16xf32>
  %z = arith.constant dense<0.0> : !y
  %conv = linalg.conv_2d_nchw_fchw ins(%x, %w : !x, tensor<16x16x3x3xf32>) outs(%z : !y) -> !y loc("conv")
  %norm = linalg.generic {indexing_maps = [#all, #channel, #all], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%conv, %s : !y, tensor<16xf32>) outs(%z : !y) {
  ^bb0(%v: f32, %scale: f32, %unused: f32):
    %p = arith.mulf %v, %scale : f32
    linalg.yield %p : f32
  } -> !y loc("norm")
  return %norm : !y
}
// -----
!m = tensor<?x64xf32>
func.func @chain(%x: !m, %sums: tensor<?xf32>) -> (!m, tensor<?xf32>) {
  %a = math.sqrt %x : !m loc("a")
  %b = arith.negf %x : !m loc("b")
  %c = arith.mulf %a, %b : !m loc("c")
  %sum = linalg.reduce { arith.addf } ins(%x : !m) outs(%sums : tensor<?xf32>) dimensions = [1] loc("sum")
  return %c, %sum : !m, tensor<?xf32>
}
// -----
!q = tensor<16x16xi8>
!r = tensor<16x16xi32>
func.func @bytes(%a: !q, %b: !q) -> !r {
  %z = arith.constant dense<0> : !r
  %product = linalg.matmul ins(%a, %b : !q, !q) outs(%z : !r) -> !r loc("product")
  return %product : !r
}
// -----
func.func @window(%x: tensor<163xi32>) -> tensor<100xi32> {
  %z = arith.constant dense<0> : tensor<100xi32>
  %taps = tensor.empty() : tensor<64xi32>
  %box = linalg.generic {indexing_maps = [affine_map<(x, k) -> (x + k)>, affine_map<(x, k) -> (k)>, affine_map<(x, k) -> (x)>],
                         iterator_types = ["parallel", "reduction"]}
      ins(%x, %taps : tensor<163xi32>, tensor<64xi32>) outs(%z : tensor<100xi32>) {
  ^bb0(%v: i32, %unused: i32, %old: i32):
    %new = arith.addi %old, %v : i32
    linalg.yield %new : i32
  } -> tensor<100xi32> loc("box")
  return %box : tensor<100xi32>
}
// -----
func.func @steps(%x: tensor<256xf32>, %n: index) -> tensor<256xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %time = scf.for %i = %c0 to %n step %c1 iter_args(%u = %x) -> tensor<256xf32> {
    %next = math.sqrt %u : tensor<256xf32>
    scf.yield %next : tensor<256xf32>
  } loc("time")
  return %time : tensor<256xf32>
}
"""
PAYLOAD = PAYLOAD.replace("SCALES", str([n / 4 for n in range(16)]))
PAYLOAD = PAYLOAD.replace("WEIGHTS", '"0x' + "0000803F00000040" * 1152 + '"')
LAYER, CHAIN, BYTES, WINDOW, STEPS = PAYLOAD.split("// -----")

CASES = [
    (CHAIN, "auto"),
    (
        CHAIN,
        "stage @c { split d0 into o, i by 4; parallel o; unroll i; vectorize d1 by 8 }",
    ),
    (
        CHAIN,
        "stage @c { tile d0, d1 into y, x, j, i by 4, 8; fuse y, x into t; reorder i, j; stream }",
    ),
    (
        CHAIN,
        "stage @a { compute_root; reorder_storage d1, d0; store_in heap }; stage @b { compute_inline }",
    ),
    (
        CHAIN,
        "stage @a { store_root; compute_at @c d0; fold_storage d0 by 2; align_storage d1 by 48 }",
    ),
    (
        CHAIN,
        "stage @a { store_at @c d0; compute_at @c d1 }; stage @b { compute_at @c d1; hoist_storage @c d0 }",
    ),
    (CHAIN, "stage @a { compute_root; split_storage d1 by 8; bound d1 = 0 to 64 }"),
    (CHAIN, "stage @a { compute_root }; stage @b { compute_root; compute_with @a d0 }"),
    (
        CHAIN,
        "stage @c { prefetch @arg0 at d0 by 2; specialize dim(@arg0, 0) >= 4 { unroll d1 by 2 } }",
    ),
    (CHAIN, "stage @c { clone @a as @again }; stage @again { compute_root }"),
    (
        CHAIN,
        "stage @a { compute_root; cache @arg0(y, x) as @near }; stage @near { compute_at @a d0 }",
    ),
    (
        CHAIN,
        "stage @sum_update { split d1 into k, l by 8; rfactor l as @lanes(u) }; stage @lanes_update { vectorize u }",
    ),
    (CHAIN, "stage @sum_update { atomic; parallel d1 }"),
    (CHAIN, "expand @sum_update"),
    (LAYER, "fold_norm @conv_update; winograd @conv_update by 2; auto"),
    (BYTES, "dot @product_update as i16, i16"),
    (WINDOW, "cascade @box_update; auto"),
    (STEPS, "tile_steps @time by 4 tiles [64]"),
]
# No op of upstream's is a recurrence, and a host's code stays on the CPU.
REFUSED = [
    (BYTES, "wavefront @product_update"),
    (CHAIN, "stage @c { gpu_blocks d0; gpu_threads d1 }"),
    (CHAIN, "stage @c { gpu_single_block b }"),
    (BYTES, "stage @product_update { gpu_single_block b; tensor_cores d0, d1, d2 }"),
]


def compile_with(text, *flags):
    command = [
        "mlir-opt",
        f"--load-dialect-plugin={PLUGIN}",
        f"--load-pass-plugin={PLUGIN}",
        *flags,
    ]
    result = subprocess.run(
        command, input=text, capture_output=True, text=True, check=False
    )
    return result.stdout, re.findall(r"error: (.*)", result.stderr)


def compare(payload, short):
    directives = re.sub(r"(^|; |\{ )(?=[a-z])", r"\1schedule.", short).replace(
        ";", "\n"
    )
    function = re.findall(r"func.func @(\w+)", payload)[0]
    defined = compile_with(
        f"{payload} schedule.def @s for @{function} {{ {directives} }}",
        "--pass-pipeline=builtin.module(weft-compile-functions)",
    )

    # The script finds the ops by their kinds.
    lines, names = [], []
    for name in re.findall(r'loc\("(\w+)"\)', payload):
        kind = re.findall(rf"%{name} = ([\w.]+)", payload)[0]
        lines.append(
            f'%all_{name} = transform.structured.match ops{{["{kind}"]}} in %f : (!op) -> !op'
        )
        names.append(f"@{name} = %all_{name} : !op")
    lines.append(
        "%first = transform.get_operand %all_a[0] : (!op) -> !transform.any_value"
        if "@arg0" in short
        else ""
    )
    names += ["@input = %first : !transform.any_value"] if "@arg0" in short else []
    Path("script.mlir").write_text(f"""
      !op = !transform.any_op
      module attributes {{transform.with_named_sequence}} {{
        transform.named_sequence @__transform_main(%root: !op {{transform.readonly}}) {{
          %f = transform.structured.match ops{{["func.func"]}} in %root : (!op) -> !op
          {" ".join(lines)}
          transform.weft.compile %f [{", ".join(names)}] : (!op) -> !op {{
            {directives.replace("@arg0", "@input")}
          }}
          transform.yield
        }}
      }}""")
    scripted = compile_with(
        re.sub(r' loc\("\w+"\)', "", payload),
        "--transform-preload-library=transform-library-paths=script.mlir",
        "--transform-interpreter",
    )
    # A failure names the place of the call.
    place = re.compile(r"<stdin>:\d+:\d+")
    assert place.sub("", scripted[0]) == place.sub("", defined[0]), (
        short,
        scripted[1],
        defined[1],
    )
    assert scripted[1] == defined[1], (short, scripted[1], defined[1])
    return defined


codes = set()
for case in CASES:
    code, errors = compare(*case)
    assert not errors and code not in codes, (case[1], errors)
    codes.add(code)
for case in REFUSED:
    assert compare(*case)[1], case[1]

used = set(re.findall(r"\w+", " ".join(short for _, short in CASES + REFUSED)))
known = set(re.findall(r"### `schedule\.(\w+)`", Path(REFERENCE).read_text()))
assert known - used == {"def", "order"}, known - used
