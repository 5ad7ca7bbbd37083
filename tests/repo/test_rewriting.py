import json
import shutil
import string
import subprocess
from pathlib import Path

import pytest

from evolution.errors import InputError, Refused
from evolution.repo.finding import find
from evolution.repo.rewriting import rewrite

SAMPLE = Path(__file__).parents[2] / "examples/agent"
HARD = [
    'Say "a", \'b\', """c""" or \'\'\'d\'\'\' at C:\\new\\N{x} to {1/0}, {{x}} and }{, 100% café 日本語 🙂"',
    "\n  Two\tlines,\r\n\x00\x0c\u2028 " + "word " * 60 + "x" * 200 + "\n\nend \\",
]
FRONT = "---\nname:   refund  # odd spacing\ndescription: >\n  Pay\n  back.\n---\n"


def tool(name, description):
    return f'{name.upper()} = {{"name": "{name}", "description": {description}, "parameters": {{}}}}\n'


@pytest.mark.parametrize("new", HARD, ids=["quotes", "spaces"])
@pytest.mark.parametrize(
    "old",
    [
        "'Old text.'",
        '"""Old\ntext."""',
        "r'''Old \\d text.'''",
        '"""\\\nOld text.\n"""',
        '(\n    "Old "  # why\n    "text."\n)',
        '("Old "\n     "text.")',
        '\\\n    "Old text."',
        '"Old " \\\n    "text."',
        'BASE + ("Old " + "text.")',
        "BASE",
        'dedent("""\n    Old\n      text.\n    """).strip()',
        '" ".join(["Old", "text."])',
    ],
)
def test_python_holds_exactly_the_new_text_and_nothing_else_changes(repo, old, new):
    before = 'from textwrap import dedent\nBASE = "Be kind. "\nOTHER = BASE\né  =  1; A_PROMPT = '
    after = "  # note\n\x0c\nz=[1 ,2]"
    written = repo.add("a.py", (before + old + after).encode()).write("A_PROMPT", new)
    assert repo.run("a.py")["A_PROMPT"] == repo.texts["A_PROMPT"].text == new
    assert written.startswith(before)
    assert written.endswith(after)
    assert ("# why" in written) == ("# why" in old)


@pytest.mark.parametrize(("bom", "end"), [(b"", b"\n"), (b"\xef\xbb\xbf", b"\r\n")], ids=["plain", "windows"])
def test_every_target_of_the_sample_goes_through_its_patch(tmp_path, bom, end):
    copy = shutil.copytree(SAMPLE, tmp_path / "agent", ignore=shutil.ignore_patterns("__pycache__", ".*"))
    for file in filter(Path.is_file, list(copy.rglob("*"))):
        file.write_bytes(bom + file.read_bytes().rstrip().replace(b"\n", end))
    (copy / "prompts/handover.md").write_bytes(bom + b"Sum it up" + end + b"for {customer}.")
    (copy / "helpdesk").rename(copy / 'help "desk" é')
    (copy / "skills").rename(copy / "my skills")
    expected = {text.name: text.parts for text in find(copy)}
    for text in [text for text in find(copy) if text.editable]:
        parts = {part: f"{HARD[0]}\n{part} {' '.join(text.placeholders)}" for part in text.parts}
        edit = rewrite(copy, text, parts)
        subprocess.run(["git", "apply", "--whitespace=nowarn"], input=edit.diff.encode(), cwd=copy, check=True)
        assert (copy / edit.path).read_bytes() == edit.after
        assert edit.after.startswith(bom)
        assert edit.after.count(b"\n") == edit.after.count(end)
        expected[text.name] = parts
    assert len(expected) == 17
    assert {text.name: text.parts for text in find(copy)} == expected


def test_a_long_text_is_wrapped_and_lines_that_stay_are_not_touched(repo):
    repo.add("a.py", tool("a", '"Short."').replace("{", "{\n    ", 1).replace(", ", ",\n    "))
    sentences = [f"This is sentence number {n} of the description." for n in range(12)]
    lines = repo.write("a", " ".join(sentences)).splitlines()
    assert lines[2:4] == [
        '    "description": (',
        '        "This is sentence number 0 of the description. This is sentence number 1 of "',
    ]
    assert max(map(len, lines)) <= 88
    diff = rewrite(repo.root, repo.texts["a"], {"description": " ".join(sentences).replace("number 0", "no. 0")}).diff
    assert [line[0] for line in diff.splitlines()[2:] if line[0] in "+-"] == ["-", "+"]


def test_a_dedented_text_keeps_its_margin(repo):
    source = 'A_PROMPT = dedent("""\n    Be brief.\n    Be kind.\n""").strip()\n'
    assert repo.add("a.py", source).write("A_PROMPT", "Be brief.\nBe fair.") == source.replace("kind", "fair")


def test_a_constant_of_one_tool_is_edited_where_it_stands(repo):
    repo.add("app/texts.py", 'FIND_PROMPT = "Find it."\n').add("app/__init__.py", "from .texts import *")
    repo.add("main.py", "from app import FIND_PROMPT as TEXT\n" + tool("a", "TEXT"))
    assert list(repo.texts) == ["a"]
    assert repo.write("a", "Look for it.") == 'FIND_PROMPT = "Look for it."\n'


@pytest.mark.parametrize("second", ["a.py", "b.py"])
def test_a_shared_constant_is_left_to_the_other_tool(repo, second):
    first = 'TEXT = "Find it."\n' + tool("a", "TEXT")
    repo.add("a.py", first).add(second, (first if second == "a.py" else "from a import TEXT\n") + tool("b", "TEXT"))
    repo.write("a", "Look for it.")
    assert [text.text for text in repo.texts.values()] == ["Look for it.", "Find it."]


def test_a_constant_stays_by_name_while_its_text_does(repo):
    repo.add("a.py", 'BASE = "Be kind. "\nA_PROMPT = BASE + "Be brief."\n')
    assert 'BASE\n    + "Be fair."' in repo.write("A_PROMPT", "Be kind. Be fair.")


@pytest.mark.parametrize(
    ("source", "placeholder", "fill"),
    [
        ('user = {"a": "Ann"}\nA_PROMPT = f"Greet {user[\'a\']!s:>3} {{well}}."', "{user['a']!s:>3}", str),
        ('A_PROMPT = "Greet {who} {{well}}."', "{who}", lambda text: text.format(who="Ann")),
        ('A_PROMPT = "Greet {} {{well}}.".format("Ann")', "{}", str),
        ('A_PROMPT = "Greet %(who)s {well}."', "%(who)s", lambda text: text % {"who": "Ann"}),
        (
            'from string import Template\nA_PROMPT = "Greet ${who} {well}."\nTemplate(A_PROMPT).substitute(who=1)',
            "${who}",
            lambda text: string.Template(text).substitute(who="Ann"),
        ),
    ],
)
def test_placeholders_are_kept_and_none_is_added(repo, source, placeholder, fill):
    text = repo.add("a.py", source).texts["A_PROMPT"]
    assert (text.text, text.placeholders) == (f"Greet {placeholder} {{well}}.", (placeholder,))
    with pytest.raises(Refused, match="lacks the placeholder"):
        rewrite(repo.root, text, {"text": "Greet them."})
    new = "{__import__('os')} {who.secret} %(key)s ${key} $5 " + HARD[0]
    repo.write("A_PROMPT", f"Hi {placeholder}! {new}")
    assert fill(repo.run("a.py")["A_PROMPT"]) == f"Hi Ann! {new}"


def test_a_text_that_ends_up_in_a_template_gains_no_field(repo):
    repo.add("a.py", 'A_GUIDANCE = "Be kind."')
    repo.add("b.py", 'from a import A_GUIDANCE\nfull = A_GUIDANCE + " {task}"\nfull.format(task=1)')
    assert repo.write("A_GUIDANCE", "Keep {secret}.") == 'A_GUIDANCE = "Keep {{secret}}."'


@pytest.mark.parametrize("tag", ["{{ secret }}", "{% include 'x' %}", "{{ open", "{#", "${HOME}"])
def test_a_new_tag_in_a_jinja_prompt_is_refused(repo, tag):
    text = repo.add("prompts/a.j2", "{% if x %}Greet {{ user }}.{% endif %}\n").texts["prompts/a.j2"]
    assert rewrite(repo.root, text, {"text": text.text + " {x}"}).after.endswith(b" {x}\n")
    with pytest.raises(Refused, match="tag"):
        rewrite(repo.root, text, {"text": f"{text.text} {tag}"})


def test_a_field_that_also_stands_as_plain_text_locks_the_text(repo):
    assert "plain text" in repo.add("a.py", 'A_PROMPT = f"Write {{name}} for {name}."').texts["A_PROMPT"].reason


def test_json_changes_in_that_one_string(repo):
    source = '[ {"name":"a","description" :"Same", "parameters":{"x":1.50}},\r\n'
    source += '{"name":"b","description":%s,"parameters":{}}]'
    written = repo.add("t.json", (source % '"Same"').encode()).write("b", HARD[1])
    assert written == source % json.dumps(HARD[1], ensure_ascii=False)


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("body", ["One.\nThree.", "---\nname: other\n---\nOne.", "\nOne.\n", "```sh\nls\n```"])
def test_front_matter_stays_byte_for_byte_and_is_no_part_of_the_body(repo, body, end):
    repo.add("s/SKILL.md", f"{FRONT}\nOne.\nTwo.\n".replace("\n", end).encode())
    skill = repo.texts["refund"]
    assert (skill.parts, skill.summary) == ({"body": "One.\nTwo."}, "Pay back.")
    assert repo.write("refund", body) == f"{FRONT}\n{body}\n".replace("\n", end)
    assert repo.texts["refund"].text == body


def test_front_matter_need_not_be_yaml_and_a_rule_is_not_front_matter(repo):
    repo.add("a/SKILL.md", "---\nname: x\ndescription: Use when: asked\n---\nBody.")
    repo.add("b/SKILL.md", "---\nJust a rule.\n---\nBody.")
    assert (repo.texts["x"].summary, repo.texts["x"].text) == ("Use when: asked", "Body.")
    assert repo.texts["b"].text.startswith("---\nJust")
    with pytest.raises(Refused, match="would not read back"):
        repo.write("b", "---\nname: other\n---\nBody.")


def test_an_edit_follows_moved_lines_but_not_a_changed_text(repo):
    text = repo.add("a.py", 'A_PROMPT = "Be kind."\n').texts["A_PROMPT"]
    repo.add("a.py", 'import os\n\nA_PROMPT = ("Be " "kind.")\n')
    assert rewrite(repo.root, text, {"text": "Be fair."}).after.startswith(b"import os\n")
    assert rewrite(repo.root, text, text.parts).diff == ""
    with pytest.raises(InputError, match="no part body"):
        rewrite(repo.root, text, {"body": "x"})
    for changed in ['A_PROMPT = "Be nice."', "", "def (:"]:
        with pytest.raises(Refused):
            rewrite(repo.add("a.py", changed).root, text, {"text": "Be fair."})


@pytest.mark.parametrize("new", ["", "Brief."])
def test_a_section_may_become_short_without_being_lost(repo, new):
    repo.add("a.py", 'OPENING = "You are a careful assistant who checks every sum twice."')
    assert repo.write("OPENING", new) == f'OPENING = "{new}"'


def test_applying_keeps_the_mode_and_refuses_another_file(repo, tmp_path):
    file = repo.add("a.py", 'A_PROMPT = "Be kind."\n').root / "a.py"
    file.chmod(0o750)
    edit = rewrite(repo.root, repo.texts["A_PROMPT"], {"text": "Be fair."})
    assert file.read_bytes() == edit.before
    edit.apply(repo.root)
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (edit.after, 0o750)
    with pytest.raises(Refused, match="has changed"):
        edit.apply(repo.root)
    (tmp_path / "outside.py").write_bytes(edit.before)
    file.unlink()
    file.symlink_to(tmp_path / "outside.py")
    with pytest.raises(Refused, match="link"):
        edit.apply(repo.root)
