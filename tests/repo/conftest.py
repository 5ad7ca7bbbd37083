import textwrap

import pytest

from evolution.repo.finding import find
from evolution.repo.rewriting import rewrite


class Repo:
    def __init__(self, root):
        self.root = root
        root.mkdir()

    def add(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        return self

    @property
    def texts(self):
        return {text.name: text for text in find(self.root)}

    def write(self, name, new, part=None):
        """Apply an edit, and return the file."""
        text = self.texts[name]
        edit = rewrite(self.root, text, {part or next(iter(text.parts)): new})
        edit.apply(self.root)
        return edit.after.decode()

    def run(self, path):
        """The globals of a file that the test wrote itself."""
        scope = {}
        exec((self.root / path).read_bytes(), scope)
        return scope


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo")
