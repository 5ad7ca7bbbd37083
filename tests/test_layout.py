import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
TABLE = [
    line.split("|")[1] for line in (ROOT / "docs/architecture.md").read_text().splitlines() if line.startswith("| `")
]
LAYERS = [name for cell in TABLE for name in re.findall(r"`(\w+)`", cell)]


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_down_the_documented_layers(layer):
    package = ROOT / "evolution"
    paths = [*package.glob(f"{layer}.py"), *package.glob(f"{layer}/**/*.py")]
    imported = {
        node.module.split(".")[1]
        for path in paths
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("evolution.")
    }
    assert paths
    assert imported <= set(LAYERS[LAYERS.index(layer) :])
