"""The command line. It needs no package, so that a mistake is reported at once."""

import argparse

_STENCIL_PEERS = "single", "c", "devito"
# For each program: its kind, its extents, its steps and its peers.
PROGRAMS: dict[str, tuple[str, tuple[int, ...], int, tuple[str, ...]]] = {
    "heat_2d": ("heat", (4096, 4096), 200, _STENCIL_PEERS),
    "wave_2d": ("wave", (4096, 4096), 200, _STENCIL_PEERS),
    "heat_3d": ("heat", (256, 256, 256), 200, _STENCIL_PEERS),
    "wave_3d": ("wave", (256, 256, 256), 200, _STENCIL_PEERS),
    "heat_small": ("heat", (64, 64), 100_000, ("c",)),
    "wave_small": ("wave", (64, 64), 100_000, ("c",)),
    "mandelbrot": ("mandelbrot", (1080, 1920), 256, ("c",)),
    "edit_distance": ("edit_distance", (20_000,), 0, ("c",)),
    "gauss_seidel": ("gauss_seidel", (2048, 2048), 10, ("c",)),
    "lstm_1": ("lstm", (1, 256), 100, ("tensorflow",)),
    "lstm_32": ("lstm", (32, 256), 100, ("tensorflow",)),
}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/loops", description="Times loops against C, Devito and TensorFlow."
    )
    parser.add_argument("names", nargs="*", help=f"of {', '.join(PROGRAMS)}")
    parser.add_argument("--no-build", action="store_true", help="use build/ as it is")
    options = parser.parse_args()
    for name in set(options.names).difference(PROGRAMS):
        parser.error(f"there is no program '{name}'")
    return options


if __name__ == "__main__":
    parse()
