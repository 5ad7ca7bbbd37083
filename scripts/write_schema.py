"""Write docs/manifest.schema.json from the manifest's record."""

import json
from pathlib import Path

from evolution.store.manifest import Manifest

path = Path(__file__).parents[1] / "docs" / "manifest.schema.json"
path.write_text(json.dumps(Manifest.model_json_schema(), indent=1) + "\n")
