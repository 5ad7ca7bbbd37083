"""Count and time the targets in a folder, then write a hard text to each editable one, on a copy.

Usage: python scripts/bench_targets.py FOLDER
"""

import ast
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from evolution.errors import EvolutionError
from evolution.repo.finding import find, survey
from evolution.repo.rewriting import rewrite
from evolution.repo.text import MAIN_PART

HARD = 'Say "yes", \'no\' or """both""" to {x}, {0: 1} and }{ at C:\\new\\table, 100% café 日本語 🙂.\nEnd on \\'


def new_parts(text):
    placeholder = re.compile("|".join(map(re.escape, sorted(text.placeholders, key=len, reverse=True))) or "(?!)")
    return {part: f'{part}: {HARD} {" ".join(placeholder.findall(old))} "' for part, old in text.parts.items()}


def differences(old, new):
    """The outermost pairs of nodes at which two syntax trees differ."""
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [pair for one, other in zip(old, new, strict=True) for pair in differences(one, other)]
    if not isinstance(old, ast.AST) or not isinstance(new, ast.AST):
        return [] if old == new else [(old, new)]
    if type(old) is not type(new) or isinstance(old, ast.Constant | ast.JoinedStr):
        return [] if ast.dump(old) == ast.dump(new) else [(old, new)]
    return [pair for name in old._fields for pair in differences(getattr(old, name), getattr(new, name))]


def fault(copy, text):
    """Write a text through its patch, check the file, and put it back."""
    parts = new_parts(text)
    edit = rewrite(copy, text, parts)
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=edit.diff.encode(), cwd=copy, check=True)
    patched = (copy / edit.path).read_bytes()
    (copy / edit.path).write_bytes(edit.before)
    if patched != edit.after:
        return "the patch gives another file than the edit"
    if (
        b"\n" not in edit.before.replace(b"\r\n", b"")
        and b"\n" in edit.before
        and b"\n" in patched.replace(b"\r\n", b"")
    ):
        return "a CRLF file got a bare line feed"
    if edit.path.endswith(".py"):
        changed = [new for _, new in differences(ast.parse(edit.before), ast.parse(patched))]
        if len(changed) != len(parts) or not all(isinstance(node, ast.Constant | ast.JoinedStr) for node in changed):
            return f"{len(changed)} expressions changed for {len(parts)} strings"
    return None


def main(folder):
    wall, cpu = time.perf_counter(), time.process_time()
    texts, skipped = survey(folder)
    print(f"Searched in {time.perf_counter() - wall:.1f} s ({time.process_time() - cpu:.1f} s of CPU).")
    for kind in MAIN_PART:
        own = [text for text in texts if text.kind == kind]
        print(f"{kind}s: {len(own)} found, {sum(text.editable for text in own)} editable")
    print(f"files not searched: {len(skipped)}")

    editable = [text for text in texts if text.editable]
    faults = 0
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(
            shutil.copytree(folder, Path(scratch, "copy"), symlinks=True, ignore=shutil.ignore_patterns(".git"))
        )
        for text in editable:
            try:
                problem = fault(copy, text)
            except EvolutionError as error:
                problem = str(error)
            if problem:
                faults += 1
                print(f"{text.path}:{text.name}: {problem}")
        if find(copy) != texts:
            sys.exit("The copy does not hold the same texts as the folder.")
    strings = sum(len(text.parts) for text in editable)
    print(f"{len(editable) - faults} of {len(editable)} targets ({strings} strings) read back, with no other change.")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
