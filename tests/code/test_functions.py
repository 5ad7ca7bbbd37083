import pytest

from evolution.code.functions import functions, replaced, suspects, text_of
from evolution.code.sources import restored

SOURCE = '''"""Boxes."""


def unrelated():
    return 1


def _area(side):
    return side * 2


class Box:
    @property
    def label(self):
        """What is on the lid."""
        return """Area:
  """ + str(_area(self.side))
'''


def test_suspects_are_what_the_test_names_and_what_that_calls():
    assert suspects(SOURCE, "The lid is wrong.", "    assert Box().label == 9") == ["Box.label", "_area"]
    assert suspects(SOURCE, "", "t.py:3: in test\n    Box().label\nboxes.py:9: in _area\nE   TypeError")[0] == "_area"
    assert suspects(SOURCE, "", "") == ["unrelated", "_area", "Box.label"]


def test_a_rewritten_method_keeps_its_place_decorator_docstring_and_strings():
    shown = text_of(SOURCE, functions(SOURCE)["Box.label"])
    reply = shown.replace('    """What is on the lid."""\n', "").replace("str(", "repr(")
    assert replaced(SOURCE, "Box.label", f"Here:\n```python\n{reply}```\nDone.") == SOURCE.replace("str(", "repr(")


def test_only_the_function_and_the_imports_that_it_needs_are_taken():
    reply = "import math\nimport os\n\ndef _area(side):\n    return math.pow(side, 2)\n\nprint(_area(3))"
    expected = SOURCE.replace("side * 2", "math.pow(side, 2)").replace('Boxes."""\n', 'Boxes."""\n\nimport math\n')
    assert replaced(SOURCE, "_area", reply) == expected


@pytest.mark.parametrize(
    "reply", ["Sorry.", "def other(): pass", "def _area(", "def _area(side):\n  return side*2 # ok"]
)
def test_a_reply_that_holds_no_change_leaves_the_source(reply):
    assert replaced(SOURCE, "_area", reply) == SOURCE


def test_an_edit_keeps_the_mark_and_each_line_ending():
    assert restored("\ufeffa\r\nb\nc\r\nd\r\ne", "a\nb\nC\nd\ne") == "\ufeffa\r\nb\nC\r\nd\r\ne"
