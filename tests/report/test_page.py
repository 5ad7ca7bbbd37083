import html
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from browser import CHROMIUM, browse, frame
from chat_server import Say
from junitparser import JUnitXml

from evolution.gate.ledger import Ledger
from evolution.models.events import Notice
from evolution.optimize.objective import Task
from evolution.optimize.summary import Entry
from evolution.pipeline.reporting import Flip
from evolution.prover.results import Step
from evolution.report.page import graphs, plots, render
from evolution.report.page.mathml import typeset

MEASURE = """<script>onload = () => document.body.textContent = JSON.stringify([...frames_()]);
function* frames_() { for (const {contentWindow: view} of document.querySelectorAll("iframe")) yield {
    title: view.document.title,
    active: view.document.querySelectorAll("script, img, a, [href]:not(link), [src], [style]").length,
    requests: view.performance.getEntriesByType("resource").length,
    overflow: view.document.documentElement.scrollWidth - view.innerWidth,
    paper: view.getComputedStyle(view.document.body).backgroundColor,
    lines: [...view.document.querySelectorAll("polyline")].map(line => view.getComputedStyle(line).stroke),
    stacked: [...view.document.querySelectorAll("mfrac")].map(({children: [top, bottom]}) =>
        top.getBoundingClientRect().top < bottom.getBoundingClientRect().top),
}}</script>"""


def retired(home="output"):
    with Ledger.of(Path(home)) as ledger:
        return ledger.retired()


def page_of(cli, run):
    return Path(cli("report", run, "--json").json["html"]).read_text("utf-8")


def test_the_example_is_reported_with_no_model_library_and_left_as_it_was(example_folder, example):
    before = {path: path.stat().st_mtime_ns for path in example_folder.iterdir()}
    command = [sys.executable, "-X", "importtime", "-m", "evolution", "report", str(example_folder)]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in ran.stderr.splitlines()}
    assert "jinja2" in loaded
    assert not loaded & {"dspy", "litellm", "sympy", "sklearn", "matplotlib", "textual"}
    assert before == {path: path.stat().st_mtime_ns for path in example_folder.iterdir()}
    page = html.unescape(Path(re.search("Wrote (.*)", ran.stdout)[1]).read_text("utf-8"))
    flips = [pair for pair in example.pairs if pair.baseline.score != pair.candidate.score]
    assert all(pair.id in page and pair.replies[1] in page for pair in flips)
    assert len(retired()) == len(flips) == page.count("<article>")


def test_only_a_page_that_shows_items_retires_them(cli, example_folder, example):
    assert cli("report", example_folder, "--junit", "ci/gate.xml", "--markdown", "gate.md").code == 0
    assert cli("report", example_folder, "--no-items", "-o", "page.html").code == 0
    assert cli("report", example_folder, "-o", "ci").code == 2
    assert cli("report", example_folder, "-o", "same", "--junit", "same").code == 2
    written = "".join(Path(name).read_text("utf-8") for name in ("ci/gate.xml", "gate.md", "page.html"))
    assert not any(pair.id in written for pair in example.pairs)
    assert not Path("output").exists()


def test_a_run_named_by_its_folder_retires_items_in_its_own_home(cli, example_folder):
    Ledger.of(Path("theirs"), create=True).close()
    Path("theirs/runs/one").mkdir(parents=True)
    for name in ("run.json", "manifest.json"):
        Path("theirs/runs/one", name).write_bytes((example_folder / name).read_bytes())
    cli("report", "theirs/runs/one")
    assert retired("theirs") == retired() != set()
    Path("theirs/runs/one/manifest.json").unlink()
    assert "has not finished" in cli("report", "theirs/runs/one").err


def test_the_plot_of_the_evidence_ends_where_the_gate_did(example):
    plot = plots.evidence(plots.scores_of(example.pairs), example.decision)
    *earlier, (items, height) = plot.line
    assert (items, 10**height) == (example.decision.items_used, pytest.approx(example.decision.evidence))
    assert max(y for _, y in earlier) < plot.rule[0] <= height


def test_a_loser_is_plotted_by_how_far_it_trailed_and_hangs_from_its_parent(example):
    races = [("a", "base", 0.6, 0.5, True), ("b", "a", 0.8, 1, False), ("c", "unraced", 0.1, 0.9, False)]
    entries = [
        Entry(hash=hash, parent=parent, items=10, score=score, rival=rival, won=won, tokens=100 * number)
        for number, (hash, parent, score, rival, won) in enumerate(races, 1)
    ]
    plot = plots.search(example.optimizer.model_copy(update={"entries": entries, "baseline_score": 0.5}))
    assert [dot.y for dot in plot.dots] == pytest.approx([0.5, 0.6, 0.4, 0])
    assert [(root.number, [b.number for b in root.children]) for root in graphs.lineage(entries)] == [(1, [2]), (3, [])]


def test_the_proof_graph_leaves_out_edges_that_others_imply():
    steps = [Step(text="", status="anchor", premises=premises) for premises in [(), (), (0,), (0, 1, 2)]]
    assert [edge[:2] for edge in graphs.edges(steps)] == [(0, 2), (1, 3), (2, 3)]


@pytest.mark.parametrize(
    "text",
    ["It costs $5 or $6.", "US$3 and US$4", "$ x $", r"$x^^2_$", r"\(\left(\)", r"$\def\a{\a\a}\a$", "x<y & y>z"],
)
def test_what_is_no_formula_stays_as_written(text):
    assert html.unescape(typeset(text)) == text


@pytest.mark.parametrize(
    "latex",
    [
        r"\text{<script>x</script>}",
        r"\text{&lt;b&gt;&#x3C;b&#x3E;}",
        r"\href{page.html}{x}",
        r"\style{position:fixed}{x}\class{why}{y}",
        r'\color{"onclick="x}{y}\hspace{99999em}',
        r"\operatorname{<img>} < \unicode{x1b}",
    ],
)
def test_a_formula_holds_nothing_but_mathematics(latex):
    elements = list(ElementTree.fromstring(typeset(f"${latex}$")).iter())
    assert all(element.tag.startswith("m") for element in elements)
    assert {name for element in elements for name in element.attrib} <= {"display"}


def runs():
    return {json.loads(p.read_text())["command"]: p.parent.name for p in Path("output/runs").glob("*/run.json")}


@pytest.fixture
def pages(cli, serve, awkward, evolved, example):
    """One of each kind, full of awkward text. Data files refuse control characters, so they get the rest."""
    tame = "".join(filter(str.isprintable, awkward))
    draft = f"1. Half of 8 is $\\frac{{8}}{{2}} = 4$. {tame}\n2. The answer is 4 + 1 = 5. {'long' * 60}"
    server = serve(lambda chat: Say("Yes", odds={"Yes": 0.99, "No": 0.01}) if "\nStep:" in chat.user else draft)
    rows = [{"id": f"{n} {tame}", "problem": f"{n}? {tame}", "answer": "5", "steps": ["2 + 2 = 5"]} for n in range(2)]
    Path("rows.json").write_text(json.dumps(rows))
    for command in (["solve", f"What is 8 / 2 + 1? {tame}"], ["verify", "rows.json"], ["bench", "rows.json"]):
        assert "Error" not in cli(*command, server=server).err
    pages = {command: page_of(cli, run) for command, run in runs().items()}
    for side in (0, 1):
        Path(f"{side}.json").write_text(json.dumps([{"id": row["id"], "score": side} for row in rows]))
    assert cli("compare", "0.json", "1.json", "--html", "compare.html").code == 4
    pages["compare"] = Path("compare.html").read_text("utf-8")
    pair = next(pair for pair in example.pairs if pair.replies).model_copy(update={"replies": (awkward, awkward)})
    flip = Flip(awkward, pair, Task(id="x", problem=awkward, inputs={awkward: awkward + "!"}, reference=awkward))
    notices = [Notice(kind=awkward, detail=awkward, time=example.finished)]
    for kind in ("skill", "tool", "section", "program", "code"):
        pages[kind] = render(evolved(kind, "Old.", awkward, name=awkward, detail=awkward), [flip], notices)
    return pages


def test_every_kind_of_run_has_a_page_and_summaries_that_keep_text_as_text(pages, cli):
    assert "by-line" in pages["code"].partition("<main>")[2]
    for page in pages.values():
        assert "&lt;script&gt;" in page
        assert not re.search(r"<(script|img|a)\b|[\x00\x1b]", page)
    assert "by an exact check" in pages["verify"]
    assert "2 of 2 solved" in pages["bench"]
    for command, counts in {"solve": (1, 1), "verify": (2, 2), "bench": (2, 0)}.items():
        cli("report", runs()[command], "--junit", "ci.xml", "--markdown", "ci.md")
        assert (JUnitXml.fromfile("ci.xml").tests, JUnitXml.fromfile("ci.xml").failures) == counts
        assert Path("ci.md").read_text("utf-8").startswith("## ")


@pytest.mark.skipif(CHROMIUM is None, reason="There is no Chromium on PATH.")
def test_pages_fit_a_phone_follow_the_theme_and_run_nothing_even_without_their_policy(pages):
    bare = [re.sub("<meta http-equiv.*", "", page) for page in pages.values()]
    frames = "".join(frame(page, scheme, 340, 600) for scheme in ("light", "dark") for page in bare)
    seen = json.loads(html.unescape(re.search(r"<body.*?>(.*)</body>", browse(frames + MEASURE, "--dump-dom"))[1]))
    for name, light, dark in zip(pages, seen, seen[len(pages) :], strict=False):
        assert (name, light["active"], light["requests"], light["overflow"]) == (name, 0, 0, 0)
        assert light["title"] != "ran"
        assert light["paper"] != dark["paper"]
        assert all(a != b for a, b in zip(light["lines"], dark["lines"], strict=True))
    assert dict(zip(pages, seen, strict=False))["solve"]["stacked"][0]


def test_nothing_is_written_through_a_link_that_stands_for_another_homes_ledger(cli, example_folder):
    shutil.copytree(example_folder, "theirs/runs/one")
    (mine := Path("mine.sqlite").absolute()).touch()
    Path("theirs", Ledger.FILE).symlink_to(mine)
    assert cli("report", "theirs/runs/one").code == 0
    assert mine.read_bytes() == b""
    assert retired()
