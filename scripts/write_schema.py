"""Write the JSON Schemas in docs/ from their records."""

import json
from pathlib import Path

from evolution.models.calls import Call
from evolution.store.manifest import Manifest

for name, record in {"manifest": Manifest, "call": Call}.items():
    path = Path(__file__).parents[1] / "docs" / f"{name}.schema.json"
    path.write_text(json.dumps(record.model_json_schema(), indent=1) + "\n")
