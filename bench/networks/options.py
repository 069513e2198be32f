"""The command line. It needs no package, so that a mistake is reported at once."""

import argparse
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "build"

MAIN = [
    "resnet18",
    "resnet50",
    "mobilenetv2_100",
    "mobilenetv3_large_100",
    "minilm",
    "gpt2_prompt",
    "gpt2_token",
]


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/models",
        description="Times whole networks in Weft, ONNX Runtime and IREE.",
    )
    parser.add_argument(
        "models",
        nargs="*",
        default=MAIN,
        help=f"{', '.join(MAIN)}, minilm_dynamic, or the name of any model in timm",
    )
    parser.add_argument("--bin", type=Path, default=BUILD / "bin", help="Weft's tools")
    parser.add_argument(
        "--folder",
        type=Path,
        default=BUILD / "bench" / "models",
        help="where exported models are kept",
    )
    parser.add_argument("--rounds", type=int, choices=range(1, 10), default=2)
    parser.add_argument("--no-iree", action="store_true", help="leave IREE out")
    parser.add_argument(
        "--torch", action="store_true", help="also time Weft as torch.compile's backend"
    )
    return parser.parse_args()


if __name__ == "__main__":
    parse()
