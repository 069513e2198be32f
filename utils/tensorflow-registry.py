#!/usr/bin/env python3
"""Copies the outputs, attributes and defaults of ops from TensorFlow's registry.

Needs the tensorflow-cpu package. It rewrites Registry.inc for the ops that are
listed there, and for those that are named here.
"""

import argparse
import importlib
import re
import sys
from pathlib import Path
from typing import Any

tf: Any = importlib.import_module("tensorflow")
text_format: Any = importlib.import_module("google.protobuf.text_format")
REGISTRY: Any = importlib.import_module("tensorflow.python.framework.op_def_registry")

TARGET = Path(__file__).parent.parent / "lib/Frontend/TensorFlow/Registry.inc"
KEPT = {
    "output_arg": {"name", "type", "type_attr", "number_attr", "type_list_attr"},
    "attr": {"name", "type", "default_value"},
}


def describe(name: str) -> str:
    whole = REGISTRY.get(name)
    if whole is None:
        sys.exit(f"TensorFlow has no op {name}")
    # The importer takes an output's position from that of its name.
    if any(a.number_attr or a.type_list_attr for a in whole.output_arg[:-1]):
        sys.exit(f"{name} has a list of outputs before its last")
    op = type(whole)(name=name, output_arg=whole.output_arg, attr=whole.attr)
    for kind, kept in KEPT.items():
        for member in getattr(op, kind):
            for field, _ in member.ListFields():
                if field.name not in kept:
                    member.ClearField(field.name)
    return f'R"op({text_format.MessageToString(op, as_one_line=True)})op",\n'


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="only compare")
    parser.add_argument("ops", nargs="*", help="ops to add")
    options = parser.parse_args()

    old = TARGET.read_text()
    names = {*re.findall(r'\(name: "(\w+)"', old), *options.ops}
    new = (
        f"// Written by utils/tensorflow-registry.py from TensorFlow {tf.__version__}.\n"
        f"constexpr int registryVersion = {tf.version.GRAPH_DEF_VERSION};\n"
        "constexpr llvm::StringLiteral registeredOps[] = {\n"
        f"{''.join(map(describe, sorted(names)))}}};\n"
    )
    if not options.check:
        TARGET.write_text(new)
        return 0
    changed = set(new.splitlines()[3:]) - set(old.splitlines())
    print(*sorted(changed), f"{len(changed)} of {len(names)} ops differ", sep="\n")
    return 1 if changed else 0


if __name__ == "__main__":
    sys.exit(main())
