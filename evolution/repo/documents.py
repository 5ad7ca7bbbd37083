"""Skills and prompt files: a body, perhaps under front matter that is never touched."""

import re
from collections import Counter
from pathlib import PurePosixPath

import yaml

from evolution.repo.found import BOM, Found, Locked, Slot, Splice, found
from evolution.repo.templates import PLAIN, TAGS, Template, guess
from evolution.repo.text import Kind
from evolution.repo.tree import Tree, Unreadable

_END = r"(?:\r\n|\r(?!\n)|\n)"
_OPENING = re.compile(rf"{BOM}?\s*---[ \t]*{_END}")
_CLOSING = re.compile(rf"(?<![^\r\n])(?:---|\.\.\.)[ \t]*(?:{_END}|\Z)")
_FIELD = re.compile(r"(?<![^\r\n])([\w-]+):(?:[ \t]+([^\r\n]*)|(?![^\r\n]))")
_BODY = re.compile(rf"(?P<lead>{_END}?)(?P<body>.*?)(?P<trail>{_END}?)\Z", re.DOTALL)

_JINJA = {".j2", ".jinja", ".jinja2"}
_SUFFIXES = {".md", ".markdown", ".txt", ".prompt", *_JINJA}
_PROMPT_WORD = re.compile(r"(?<![a-z])(prompts?|instructions?|personas?|guidance|identity|soul)(?![a-z])")
_PROMPT_NAMES = {"system", "system_message", "agents", "claude", "gemini"}
_ABOUT_THE_PROJECT = re.compile(r"(^|/)(docs?/|website/|readme|licen[cs]e|changelog|contributing|requirements)")


def kind_of(path: str) -> Kind | None:
    file = PurePosixPath(path.lower())
    if file.name == "skill.md":
        return "skill"
    if file.suffix not in _SUFFIXES or _ABOUT_THE_PROJECT.search(str(file)):
        return None
    return "section" if file.stem in _PROMPT_NAMES or _PROMPT_WORD.search(str(file)) else None


def document(tree: Tree, path: str, kind: Kind) -> Found:
    name = (tree.root / path).parent.name if kind == "skill" else path
    try:
        source = tree.text(path)
        fields, start = _front_matter(source)
    except Unreadable as error:
        return found(kind, name, path, 1, Locked(str(error)))
    match = _BODY.match(source, start)
    assert match
    body = re.sub(_END, "\n", match["body"])
    syntax = PLAIN if kind == "skill" else TAGS if PurePosixPath(path).suffix in _JINJA else guess(body)
    slot = Slot(path, start, Template(body, syntax), lambda value: _splice(source, match, value))
    line = len(re.findall(_END, source[: match.start("body")])) + 1
    if kind == "section":
        return found(kind, name, path, line, slot)
    summary = Template(fields.get("description", "")).text
    return found(kind, fields.get("name") or name, path, line, slot, summary=summary)


def _front_matter(source: str) -> tuple[dict[str, str], int]:
    """Its text fields, and where it ends."""
    top = len(BOM) if source.startswith(BOM) else 0
    if "\0" in source:
        raise Unreadable("it holds null bytes; save the file as UTF-8")
    if not (opening := _OPENING.match(source)):
        return {}, top
    if not (closing := _CLOSING.search(source, opening.end())):
        if _FIELD.match(source, opening.end()):
            raise Unreadable("its front matter has no closing `---`")
        return {}, top
    matter = source[opening.end() : closing.start()]
    try:
        fields = yaml.load(matter, yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError):
        # `description: Use when: ...` is not YAML, yet it is common and agents load it.
        fields = dict(_FIELD.findall(matter)) or None
    if not isinstance(fields, dict):
        return {}, top
    return {key: value.strip() for key, value in fields.items() if isinstance(value, str)}, closing.end()


def _splice(source: str, old: re.Match[str], body: str) -> Splice:
    """One line end on either side belongs to the file. Lines that stay keep their own ends, even in a mixed file."""
    [(usual, _)] = Counter(re.findall(_END, source) or ["\n"]).most_common(1)
    ends = dict(re.findall(rf"([^\r\n]+)({_END})", old[0]))
    lead = old["lead"] or (usual if body.startswith("\n") else "")
    trail = old["trail"] or (usual if body.endswith("\n") else "")
    if source[: old.start()].lstrip(BOM)[-1:] not in "\r\n":
        lead = usual + lead
    *lines, last = body.split("\n")
    return Splice(*old.span(), lead + "".join(line + ends.get(line, usual) for line in lines) + last + trail)
