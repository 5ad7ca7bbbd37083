import json
import os
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from evolution.errors import InputError
from evolution.repo import tree
from evolution.repo.finding import find, survey
from evolution.repo.text import named, with_parameters

SAMPLE = Path(__file__).parents[2] / "examples/agent"
PARAMETERS = '{"type": "object", "properties": {"q": {"type": "string", "description": "A query."}}}'
SCHEMA = f'{{"name": "search", "description": "Find it.", "parameters": {PARAMETERS}}}'
PROMPT = 'SYSTEM_PROMPT = "Answer briefly."\n'
PADDING = "# a comment that makes the file a large one\n" * 300


@pytest.mark.parametrize("padding", ["", PADDING], ids=["small", "large"])
@pytest.mark.parametrize(
    "source",
    [
        f"SEARCH_SCHEMA = {SCHEMA}",
        f"SEARCH: dict[str, object] = {SCHEMA}",
        f"ALL = [{SCHEMA}]",
        f'ALL = [{{"type": "function", "function": {SCHEMA}}}]',
        f'registry.register(name="search", schema={SCHEMA}, handler=lambda: 1)',
        f'registry.register(name="search", schema={{"description": "Find it.", "parameters": {PARAMETERS}}})',
        f'TOOLS = {{"search": {{"description": "Find it.", "parameters": {PARAMETERS}}}}}',
        f"class A:\n    def schemas(self):\n        return [{SCHEMA}]",
        f'Tool(name="search", description="Find " + "it.", inputSchema={PARAMETERS})',
        f'N = "search"\nARGS = {PARAMETERS}\nX = dict(name=N, description="Find it.", input_schema=ARGS)',
        f'X = {{**BASE, "name": "search", "description": "Find it.", "run": run(), "parameters": {PARAMETERS}}}',
    ],
)
def test_a_tool_is_found_in_each_form(repo, source, padding):
    [tool] = repo.add("tools.py", padding + source).texts.values()
    assert (tool.kind, tool.name) == ("tool", "search")
    assert tool.parts == {"description": "Find it.", "parameters.q": "A query."}
    assert tool.parameters == json.loads(PARAMETERS)


@pytest.mark.parametrize("form", ["[%s]", '{"tools": [{"type": "function", "function": %s}]}', "\ufeff%s"])
def test_a_tool_is_found_in_json(repo, form):
    assert repo.add("t.json", form % SCHEMA).texts["search"].parts["parameters.q"] == "A query."


def test_a_tool_needs_no_parameters_where_tools_stand(repo):
    repo.add("a.py", 'PING_SCHEMA = {"name": "ping", "description": "Ping."}\nAPP = {"name": "a", "description": "b"}')
    repo.add("b.py", 'StructuredTool.from_function(name="ls", description="List.", func=ls)')
    repo.add("package.json", '{"name": "app", "description": "An app.", "tools": {}}')
    repo.add("c.py", 'def convert(t):\n    return {"name": t.name, "description": t.text, "parameters": t.schema}')
    assert list(repo.texts) == ["ping", "ls"]


def test_computed_parts_leave_their_siblings_editable_and_the_schema_valid(repo):
    source = """
        SHARED = {"type": "string", "description": "Used twice."}
        A = {"name": "a", "description": "Do A.", "parameters": {"type": "object", "properties": {
            "mode": {"type": "string", "enum": sorted(MODES), "description": "One of " + listed()},
            "size": {"minimum": -1, "maximum": 1e999, "description": "How many."},
            "board": board(), "one": SHARED, "two": SHARED,
            "rows": {"type": "array", "items": {"properties": {"id": {"description": "A row."}}}},
        }}}
    """
    tool = repo.add("a.py", source).texts["a"]
    assert list(tool.parts) == ["description", "parameters.size", "parameters.rows[].id"]
    properties = json.loads(json.dumps(with_parameters(tool, {"parameters.rows[].id": "New."}), allow_nan=False))
    properties = properties["properties"]
    assert properties["rows"]["items"]["properties"]["id"] == {"description": "New."}
    assert properties["size"] == {"minimum": -1, "description": "How many."}
    assert (properties["board"], properties["one"]["description"]) == ({}, "Used twice.")
    assert "New." not in json.dumps(tool.parameters)


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (SCHEMA.replace('"Find it."', "describe()"), "computed from `describe()`"),
        (SCHEMA.replace('"Find it."', '"Find " + WHAT'), "`WHAT`, which is known only at run time"),
        (SCHEMA.replace('"Find it."', '"a" if fast else "b"'), "computed"),
        (SCHEMA.replace('"Find it."', 'f"{text}"'), "computed"),
        (f'S = {SCHEMA}\nS["description"] = build()', "replaced at run time, at a.py:2"),
        (f'S = {SCHEMA}\ndef f():\n    S["description"] += "!"', "replaced at run time, at a.py:3"),
        (f"S = {SCHEMA}\nS.update(description=build())", "replaced at run time"),
        (f'S = [{{"function": {SCHEMA}}}]\nfor t in S:\n    t["function"]["description"] = x', "replaced at run time"),
        (f"S = {SCHEMA}\nregister(schema=S, dynamic_schema_overrides=build)", "`dynamic_schema_overrides` replaces"),
    ],
)
def test_a_tool_that_cannot_be_edited_is_listed_with_the_reason(repo, source, reason):
    tool = repo.add("a.py", source).texts["search"]
    assert (tool.editable, tool.parts) == (False, {})
    assert reason in tool.reason


def test_replacing_one_entry_locks_only_that_entry(repo):
    repo.add("a.py", f'S = {SCHEMA}\nS["parameters"]["properties"]["q"]["description"] = build()')
    repo.add("b.py", 'HINTS = {"sms": "Be short.", "web": "Use links."}\nHINTS["sms"] = load()\nHINTS[plugin] = x')
    assert list(repo.texts["search"].parts) == ["description"]
    assert [repo.texts[f"HINTS:{key}"].editable for key in ("sms", "web")] == [False, True]


@pytest.mark.parametrize(
    "other",
    [
        "from app import texts\ntexts.SYSTEM_PROMPT = load()",
        "import app.texts as t\nt.SYSTEM_PROMPT += 'More.'",
        "from . import texts\ndef f():\n    texts.SYSTEM_PROMPT = ''",
    ],
)
def test_a_section_that_another_module_replaces_is_locked(repo, other):
    repo.add("app/texts.py", PROMPT).add("app/main.py", other)
    assert "assigned again at app/main.py" in repo.texts["SYSTEM_PROMPT"].reason


@pytest.mark.parametrize(
    ("more", "editable"),
    [
        ("SYSTEM_PROMPT += extra", False),
        ("if debug:\n    SYSTEM_PROMPT = 'Say more.'", False),
        ("def f():\n    global SYSTEM_PROMPT\n    SYSTEM_PROMPT = load()", False),
        ("def f():\n    SYSTEM_PROMPT = load()", True),
        ("blocks = [{'text': SYSTEM_PROMPT}]\nblocks[0]['text'] = 1", True),
    ],
)
def test_a_section_is_locked_only_if_it_is_itself_assigned_again(repo, more, editable):
    [section] = find(repo.add("a.py", PROMPT + more).root)
    assert (section.editable, section.text) == (editable, "Answer briefly.")


@pytest.mark.parametrize("padding", ["", PADDING], ids=["small", "large"])
def test_sections_are_told_from_other_constants(repo, padding):
    source = '''
        import re, textwrap
        BASE = "Be kind. "
        MEMORY_GUIDANCE: str = BASE + ("Remember "
            "facts.")
        opening = textwrap.dedent("""
            You are a careful assistant who checks every sum twice.
        """).strip()
        STYLE_HINTS = {"cli": "No tables.", "bot": build(), "limit": 3}
        LINES_PROMPT = "\\n".join(["One line.", "Another."])
        中文_PROMPT = "请简短地回答用户的问题。"
        class Coder:
            system_prompt = "Write code."
        MAX_PROMPT = 4000
        PROMPT_PATH = "my prompts/a.md"
        PROMPT_RE = re.compile("a b")
        PROMPT_CACHE = {}
        QUERY = "select name, text, line from prompts where kind = 1 and size > 2"
    '''
    repo.add("a.py", textwrap.dedent(source) + padding)
    assert {name: text.parts.get("text") for name, text in repo.texts.items()} == {
        "MEMORY_GUIDANCE": "Be kind. Remember facts.",
        "opening": "You are a careful assistant who checks every sum twice.",
        "STYLE_HINTS:cli": "No tables.",
        "STYLE_HINTS:bot": None,
        "LINES_PROMPT": "One line.\nAnother.",
        "中文_PROMPT": "请简短地回答用户的问题。",
        "Coder.system_prompt": "Write code.",
    }


def test_names_that_lead_in_circles_or_explode_end_with_a_reason(repo):
    doubling = "".join(f"N{n + 1} = N{n} + N{n}\n" for n in range(60))
    repo.add("a.py", f'A_PROMPT = B + "x y"\nB = A_PROMPT\nN0 = "ha "\n{doubling}BIG_PROMPT = N60 + "."')
    assert [text.editable for text in repo.texts.values()] == [False, False]


def test_nothing_is_imported(repo):
    repo.add("a.py", f"open({str(repo.root / 'ran')!r}, 'w')\n{PROMPT}")
    repo.write("SYSTEM_PROMPT", "Answer fully.")
    assert os.listdir(repo.root) == ["a.py"]  # noqa: PTH208


def test_only_the_repositorys_own_files_are_searched(repo):
    foreign = ["tests/a.py", "test_a.py", "vendor/a.py", "node_modules/x/a.py", "env3/a.py", "gen/a.py", "src/old.py"]
    for path in [*foreign, "output/runs/1/a.py", "src/kept.py", "old.py"]:
        repo.add(path, PROMPT)
    repo.add("env3/pyvenv.cfg", "").add(".gitignore", "gen/\nkept.py\n").add("src/.gitignore", "/old.py\n!kept.py")
    repo.add("output/runs/1/run.json", "").add("output/runs/1/manifest.json", "")
    repo.add(".claude/skills/build/SKILL.md", "Build it.").add("prompts/README.md", "x").add("prompts/a.txt", "Hi.")
    assert [text.path for text in find(repo.root)] == [
        ".claude/skills/build/SKILL.md",
        "old.py",
        "prompts/a.txt",
        "src/kept.py",
    ]


def test_what_cannot_be_searched_is_reported(repo, tmp_path, monkeypatch):
    monkeypatch.setattr(tree, "MAX_FILE_BYTES", 50_000)
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/a.py").write_text(PROMPT)
    (repo.root / "link.py").symlink_to(tmp_path / "outside/a.py")
    (repo.root / "folder").symlink_to(tmp_path / "outside")
    (repo.root / "loop").symlink_to(repo.root)
    os.mkfifo(repo.root / "pipe.py")
    repo.add("broken.py", "x = 1\ndef (:").add("bytes.py", b"x = '\xff'").add("huge.py", PROMPT * 2000)
    repo.add("cut.json", f"[{SCHEMA}").add("deep.json", "[" * 5000 + SCHEMA).add("good.py", PROMPT)
    repo.add("s/SKILL.md", b"---\nname: s\n---\ncaf\xe9").add("t/SKILL.md", "---\nname: t\nBody")
    repo.add("old.py", b"# coding: latin-1\nOLD_PROMPT = 'Say caf\xe9.'")
    texts, skipped = survey(repo.root)
    assert {text.name: text.reason for text in texts} == {
        "s": "line 4 is not UTF-8; save the file as UTF-8",
        "t": "its front matter has no closing `---`",
        "SYSTEM_PROMPT": None,
        "OLD_PROMPT": "old.py is in iso-8859-1; save it as UTF-8",
    }
    reasons = {"broken.py": "line 2", "bytes.py": "parse", "cut.json": "not JSON", "deep.json": "nested"}
    reasons |= {"folder/": "leaves", "huge.py": "limit", "link.py": "leaves", "pipe.py": "regular"}
    assert list(skipped) == list(reasons)
    assert all(word in skipped[path] for path, word in reasons.items())


def test_names_are_looked_up_with_advice(repo):
    repo.add("a.py", PROMPT + "DAY_PROMPT = today()").add("b.py", PROMPT).add("prompts/triage.md", "Sort it.")
    texts = find(repo.root)
    assert named(texts, "section", "b.py:SYSTEM_PROMPT").path == "b.py"
    assert named(texts, "section", "triage").name == "prompts/triage.md"
    for kind, name, message in [
        ("section", "SYSTEM_PROMPT", "a.py:SYSTEM_PROMPT, b.py:SYSTEM_PROMPT"),
        ("section", "sistem_prompt", "Did you mean SYSTEM_PROMPT"),
        ("section", "DAY_PROMPT", "cannot be edited: it is computed"),
        ("tool", "DAY_PROMPT", "use `evolve section`"),
    ]:
        with pytest.raises(InputError, match=message):
            named(texts, kind, name)


def test_threads_find_the_same():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(find, [SAMPLE] * 8)) == [find(SAMPLE)] * 8


def test_the_command_lists_the_sample(cli):
    lines = {line["name"]: line for line in cli("targets", "--repo", SAMPLE, "--json").lines}
    assert {line["kind"] for line in lines.values()} == {"skill", "tool", "section"}
    assert [name for name, line in lines.items() if not line["editable"]] == ["OPENING_HOURS_GUIDANCE"]
    assert (lines["get_order"]["text"], lines["get_order"]["reason"]) == ("Gets the data.", None)
    assert "Not editable: it is computed" in cli("targets", "--repo", SAMPLE).out


def test_the_command_keeps_text_inert_and_names_what_it_skipped(cli, repo):
    repo.add("a.py", 'A_PROMPT = "[red] \\x1b[2J wiped"').add("b.py", "def (:")
    ran = cli("targets", "--repo", repo.root)
    assert (ran.code, "[red] \\x1b[2J" in ran.out) == (0, True)
    assert "b.py was not searched" in ran.err
    assert cli("targets", "--repo", repo.root / "missing").code == 2


def test_odd_values_still_give_valid_json(cli, repo):
    schema = '{"properties": {"q": {"description": "\\ud83d", "maximum": 1e999}}}'
    repo.add("a.json", f'[{{"name": "a", "parameters": {schema}}}]')
    repo.add("b.py", f'B = {{"name": "b", "description": "\\ud83d", "parameters": {schema}}}')
    repo.add("c.py", 'C_PROMPT = f"Say ' + "".join(f"{{v{n}}}" for n in range(2100)) + '"')
    repo.add("d.py", "D_PROMPT = build(f'''{\"\u200b\"}''')")
    ran = cli("targets", "--repo", repo.root, "--json")
    assert [line["reason"] for line in ran.lines[:3]] == [
        "it has no description",
        "it holds a lone surrogate, which is not text",
        "it has over 1,000 placeholders",
    ]
    assert "Infinity" not in ran.out
    assert "d.py" in ran.out + ran.err
