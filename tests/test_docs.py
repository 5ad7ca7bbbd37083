"""The manual's commands and Python examples run as written, against a scripted model. Its links lead somewhere."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import helpdesk
import pytest
from pupil import MARKER, is_reflection, pupil, write_problems, write_solutions

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
SOLUTION = {"problem": "What is 2 + 3?", "steps": ["2 + 3 = 5"]}
NOT_OURS = {"scripts/test", "git", "pip", "ray"}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def model(chat):
    if is_reflection(chat):
        return f"Be exact. {MARKER}"
    if "\nStep:" in chat.user or ("bags of" in chat.user and "nuts" in chat.user):
        return pupil()(chat)
    if chat.tools or re.match("Parcel|Request:|Tool:|Guidance:|Old text:|I need", chat.user):
        return helpdesk.agent(None)(chat)
    return "1. 2 + 2 = 4\n2. The answer is 4."


class Reader:
    """Fills in what a page leaves to its reader, and has the files that it names."""

    def __init__(self, cli, server, marked_prompt):
        self._cli, self._server, self._marked, self._runs = cli, server, marked_prompt, []
        for folder in ("examples", "output/example"):
            shutil.copytree(ROOT / folder, folder)
        write_problems()
        Path("exam.csv").write_text("Task,Result\nWhat is 2 + 3?,5\n")
        Path("solution.md").write_text("What is 2 + 3?\n\n1. 2 + 3 = 5\n")
        Path("worker.py").write_text("print('17 * 3 = 51')")
        helpdesk.write_rows([SOLUTION], "solutions.jsonl")
        for name in ("baseline.csv", "candidate.csv"):
            Path(name).write_text("id,score\na,0\nb,1\n")
        helpdesk.write_rows([{"id": "a", "score": 1}, {"id": "b", "score": 1}], "candidate.jsonl")

    def run(self, words):
        words = [self._filled(word) for word in words]
        if "--repo" in words and words[0] == "code":
            subprocess.run(["git", "init", "-q", words[words.index("--repo") + 1]], check=True)
            words += ["--iterations", "1", "--steps", "1", "--repeats", "1"]
        if words[0] in ("prompt", "skill", "tool", "section") and "--resume" not in words:
            words += ["--calls", "40", "--items", "20"]
        if words[0] == "bench":
            words += ["--items", "3"]
        before = set(Path("output").glob("runs/*"))
        ran = self._cli(*words)
        assert ran.code in (0, 3, 4), f"evolve {shlex.join(words)}\n{ran.err}"
        self._runs += [(ran.code == 0, run.name) for run in set(Path("output").glob("runs/*")) - before]

    def _filled(self, word):
        fixed = {
            "ResearchHelper": "find_order",
            "URL": self._server.url,
            "URL,URL": f"{self._server.url},{self._server.url.replace('127.0.0.1', 'localhost')}",
            "MODEL": "openai/other",
            "BASELINE": "baseline.csv",
            "CANDIDATE": "candidate.csv",
        }
        made = {
            "RUN": self._latest,
            "FIRST_RUN": lambda: self._benches()[0],
            "SECOND_RUN": lambda: self._benches()[1],
            "GSM8K": write_problems,
            "MR_GSM8K": write_solutions,
            "PROCESSBENCH": lambda: "solutions.jsonl",
            "METATOOL": helpdesk.write_requests,
            "METATOOL_REPO": lambda: helpdesk.write_repo().name,
            "CASES": helpdesk.write_scenarios,
            "ID": lambda: self._cli("memory", "list", "--json").lines[0]["id"],
        }
        return (
            made[word]()
            if word in made
            else fixed.get(word, word.replace("command:python", f"command:{sys.executable}"))
        )

    def _benches(self):
        return [run for _, run in self._runs if Path("output/runs", run, "bench.json").exists()]

    def _latest(self):
        """The page's last run that passed, or else its last, or else one made for the purpose."""
        if not self._runs:
            self.run(["prompt", "microkernel", "--data", "problems.jsonl", "--no-promote", *self._marked])
        return max(reversed(self._runs), key=lambda run: run[0])[1]


@pytest.fixture
def reader(cli, serve, marked_prompt, monkeypatch):
    server = serve(model)
    for name, value in {"MODEL": "openai/NAME", "API_BASE": server.url, "EFFORT": "quick"}.items():
        monkeypatch.setenv(f"EVOLVE_{name}", value)
    return Reader(cli, server, marked_prompt)


@pytest.mark.parametrize("name", [name for name, page in PAGES.items() if blocks(page, "(?:sh|python)")])
def test_a_pages_examples_run(name, reader, monkeypatch):
    for line in "".join(blocks(PAGES[name], "sh")).replace("\\\n", " ").splitlines():
        program, *words = shlex.split(line, comments=True)
        if "--ray" in words:
            continue  # It needs a cluster, which scripts/bench_ray.py starts.
        if program in ("evolve", "scripts/run"):
            with monkeypatch.context() as patch:
                if "command:" in line:
                    patch.delenv("EVOLVE_API_BASE")
                reader.run(words)
        elif program.endswith("python"):
            # A benchmark takes minutes, and most need data that the project does not hold.
            source = (ROOT / words[0]).read_text()
            assert all(re.search(f'"(--)?{word[2:]}"', source) for word in words if word.startswith("--")), line
        else:
            assert program in NOT_OURS, line
    for example in blocks(PAGES[name], "python"):
        exec(example, {})


@pytest.mark.parametrize("name", PAGES)
def test_a_pages_links_lead_somewhere(name):
    page = PAGES[name]
    assert not re.search(r"^```\n(evolve|scripts|\.venv)", page.read_text(), re.MULTILINE), "mark the block as sh"
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", text.lower().replace(" ", "-")) for text in headings], anchor
