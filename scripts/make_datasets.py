"""Write datasets/*.jsonl from the generators. Run it after changing a template."""

from evolution.data.builtin_sets import BUILTIN_SETS, as_json_lines, shipped_file
from evolution.data.generators import generate

if __name__ == "__main__":
    for name in BUILTIN_SETS:
        problems = generate(name)
        shipped_file(name).write_text(as_json_lines(problems), encoding="utf-8", newline="\n")
        print(f"{shipped_file(name)}: {len(problems)} problems")
