"""Compiles a graph again and again, with caches in every kind of state."""

import os
import resource
import stat
import subprocess
import sys
from pathlib import Path

GRAPH = sys.argv[1]
BASE = {k: v for k, v in os.environ.items() if not k.startswith("WEFT_CACHE")}
BASE["HOME"] = str(Path("home").resolve())


def start(*flags, output="out.o", graph=GRAPH, prepare=None, **variables):
    return subprocess.Popen(
        ["weft-compile", graph, "--opt-level=1", "-o", output, *flags],
        env=BASE | variables,
        stderr=subprocess.PIPE,
        preexec_fn=prepare,  # noqa: PLW1509
    )


def finish(process, output="out.o"):
    assert process.communicate()[1] == b"" and process.returncode == 0
    return Path(output).read_bytes()


def build(*flags, **options):
    return finish(start(*flags, **options))


def list_entries(folder):
    """Each entry, with what changes if it is written again."""
    return {path: path.stat().st_ino for path in Path(folder).rglob("llvmcache-*")}


expected = build(WEFT_CACHE_SIZE="0")
assert not Path("home").exists()

# Where it lies, and who may read it.
assert build(XDG_CACHE_HOME=str(Path("xdg").resolve())) == expected
assert list_entries("xdg/weft")
assert build(XDG_CACHE_HOME="") == expected
assert list_entries("home/.cache/weft")
assert build(WEFT_CACHE_DIR="a%b/c") == expected
entries = list_entries("a%b/c")
folder = next(iter(entries)).parent
assert all(stat.S_IMODE(path.stat().st_mode) & 0o77 == 0 for path in [folder, *entries])
BASE["WEFT_CACHE_DIR"] = "a%b/c"

# A second compilation writes nothing. Other options have entries of their own.
assert build() == expected and list_entries(folder) == entries
for flag in "--opt-level=0", "--triple=aarch64-linux-gnu", "--schedule=none":
    known = list_entries(folder)
    assert build(flag) == build(flag, WEFT_CACHE_SIZE="0") != expected
    assert len(list_entries(folder)) > len(known)

# Other weights need no other code.
for name, first in ("one", 1), ("two", 2):
    Path(
        f"{name}.mlir"
    ).write_text(f"""func.func @f(%x: tensor<999xi32>) -> tensor<999xi32> {{
      %w = arith.constant dense<{[first, *range(998)]}> : tensor<999xi32>
      %y = arith.addi %x, %w : tensor<999xi32>
      return %y : tensor<999xi32> }}""")
one, known = build(graph="one.mlir"), list_entries(folder)
assert build(graph="two.mlir") == build(graph="two.mlir", WEFT_CACHE_SIZE="0") != one
assert list_entries(folder) == known


# A session finds a whole entry, and gives it its own weights and messages.
def run(first, second, position):
    Path("pick.mlir").write_text(f"""graph.def @g {{
      graph.constant @a = dense<{[first, *range(998)]}> : tensor<999xi32>
      graph.constant @b = dense<{[second, *range(998)]}> : tensor<999xi32>
      graph.placeholder @at : tensor<1xi32>
      graph.stage @f() -> i32 {{
        %i = graph.at @at[0] : i32
        %x = arith.index_cast %i : i32 to index
        %a = graph.at @a[%x] : i32
        %b = graph.at @b[%x] : i32
        %c = arith.subi %a, %b : i32
        graph.yield %c : i32
      }}
      graph.realize @out = @f[] : tensor<i32> }}""")
    command = ["weft-run", "pick.mlir", f"--feed=at=[{position}]", "--fetch=out"]
    done = subprocess.run(
        command, env=BASE, capture_output=True, text=True, check=False
    )
    return done.stdout + done.stderr


assert run(5, 5, 0).endswith("= 0\n") and run(7, 3, 0).endswith("= 4\n")
known = list_entries(folder)
assert run(9, 1, 0).endswith("= 8\n") and run(6, 6, 0).endswith("= 0\n")
assert "pick.mlir:8:14: error: 'a' is read out of bounds: at [999]" in run(1, 2, 999)
assert list_entries(folder) == known

# Damage is noticed, and mended.
whole = {path: path.read_bytes() for path in entries}
other = next(path for path in known if path not in entries).read_bytes()
for damage in (
    lambda data: data[: len(data) // 2],
    lambda data: data[:200] + bytes([data[200] ^ 1]) + data[201:],
    lambda data: other,
    lambda data: b"",
):
    for path, data in whole.items():
        path.write_bytes(damage(data))
    assert build() == expected
    assert all(path.read_bytes() == data for path, data in whole.items())

# A folder that others can write is not trusted, and one that cannot be made or
# filled is no error.
for path in entries:
    path.unlink()
folder.chmod(0o777)
assert build() == expected and not any(path.exists() for path in entries)
assert build(WEFT_CACHE_DIR="/proc/weft") == build(WEFT_CACHE_DIR=GRAPH) == expected
Path("pipe.o").symlink_to("/dev/null")
full = start(
    output="pipe.o",
    prepare=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    WEFT_CACHE_DIR="full",
)
finish(full, "pipe.o")
assert not list_entries("full")

# Processes share it, also while they prune it.
outputs = [f"{i}.o" for i in range(4)]
for size in "1m", "4k":
    racing = [
        start(output=o, WEFT_CACHE_DIR=size, WEFT_CACHE_SIZE=size) for o in outputs
    ]
    assert all(finish(*pair) == expected for pair in zip(racing, outputs, strict=True))
assert sum(path.stat().st_size for path in list_entries("1m")) > 4096
assert sum(path.stat().st_size for path in list_entries("4k")) <= 4096
