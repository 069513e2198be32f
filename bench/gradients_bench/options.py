"""The command line. It needs no package, so that a mistake is reported at once."""

import argparse

SIZE, WAVE_SIZE, WAVE_STEPS = 1024, 512, 200
# The pixels along one cell of the bilateral grid, and its levels.
CELL, LEVELS = 64, 8
TAPS = 11
# The shapes of each program's inputs. It also gets a target like its result.
PROGRAMS: dict[str, list[tuple[int, ...]]] = {
    "bilateral_slice": [
        (SIZE // CELL, SIZE // CELL, LEVELS, 12),
        (SIZE, SIZE),
        (3, SIZE, SIZE),
    ],
    "warp": [(2, SIZE, SIZE), (3, SIZE, SIZE)],
    "deconvolution": [(TAPS, TAPS), (SIZE, SIZE)],
    "wave": [(WAVE_SIZE, WAVE_SIZE), (WAVE_SIZE, WAVE_SIZE)],
}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/gradients",
        description="Times gradients against PyTorch, JAX and Halide.",
    )
    parser.add_argument("names", nargs="*", help=f"of {', '.join(PROGRAMS)}")
    parser.add_argument("--no-build", action="store_true", help="use build/ as it is")
    parser.add_argument("--fastmath", action="store_true", help="allow it in Weft")
    options = parser.parse_args()
    for name in set(options.names).difference(PROGRAMS):
        parser.error(f"there is no program '{name}'")
    return options


if __name__ == "__main__":
    parse()
