"""Users' files of problems."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from evolution.data.rows import Problem, problem_key


def read_problems(path: Path | str, columns: Mapping[str, str] | None = None) -> list[Problem]:
    """The problems of a JSON or JSON Lines file."""
    text = Path(path).read_text(encoding="utf-8-sig")
    rows = json.loads(text) if text.lstrip().startswith("[") else [json.loads(line) for line in text.splitlines()]
    problems = []
    for row in rows:
        row = {key.lower(): value for key, value in row.items()}
        problem = row.get("problem") or row["question"]
        if body := row.get("body", "").strip():
            problem = f"{body}{'' if body[-1] in '.?!,' else ','} {problem}"
        work, _, answer = str(row["answer"]).rpartition("####")
        steps = row.get("steps") or [line.strip() for line in re.sub("<<.*?>>", "", work).splitlines() if line.strip()]
        problems.append(
            Problem(
                id=row.get("id") or problem_key(problem)[:12],
                problem=problem,
                answer=answer.strip().removesuffix(".0"),
                steps=tuple(steps),
                domain=row.get("domain"),
                template=row.get("template"),
            )
        )
    return problems
