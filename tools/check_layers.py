"""Fail if a layer includes a header of a layer above it, or if intrinsics are used outside kernels/simd."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = ["core", "kernels", "io", "planner", "runtime", "api"]
ROOT = Path(__file__).resolve().parents[1]


def faults_in(path: Path) -> Iterator[str]:
    allowed = LAYERS[: LAYERS.index(path.parts[0]) + 1]
    for opener, header in re.findall(r'^\s*#\s*include\s*(["<])(.*)[">]', (ROOT / path).read_text(), re.MULTILINE):
        if opener == '"' and (header.split("/")[0] not in allowed or ".." in header) and header != "soliton.h":
            yield f"{path}: includes {header}, which is not in {', '.join(allowed)}"
        if re.match(r"simde/|\w+intrin\.h|arm_neon\.h", header) and path.parent != Path("kernels/simd"):
            yield f"{path}: includes {header} outside kernels/simd"


def main() -> None:
    sources = [path.relative_to(ROOT) for layer in LAYERS for path in sorted((ROOT / layer).rglob("*.[ch]"))]
    if faults := [fault for path in sources for fault in faults_in(path)]:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
