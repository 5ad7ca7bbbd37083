"""Files as people save them read like clean ones, or are refused with the place and the cause."""

import datetime

import pytest

from evolution.data import read_problems, read_scores, tables
from evolution.errors import InputError

SCORES = {"a": 0.5, "b": 1.0, "c": 0.125}
CLEAN = "id,score\na,0.5\nb,1\nc,0.125\n"
ROWS = [{"id": id, "score": score} for id, score in SCORES.items()]

SAVED = {
    "clean.csv": CLEAN,
    "capitals.CSV": CLEAN,
    "byte_order_mark.csv": "\ufeff" + CLEAN,
    "windows.csv": CLEAN.replace("\n", "\r\n"),
    "old_mac.csv": CLEAN.replace("\n", "\r"),
    "tabs.tsv": CLEAN.replace(",", "\t"),
    "decimal_commas.csv": "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
    "quoted.csv": '"id";"score"\n"a";"0,5"\n"b";"1"\n"c";"0,125"',
    "header.csv": " Score , Item ID ,notes,\n0.5, a,,\n1, b,fine,\n0.125, c,,\n",
    "title.csv": 'Scores; "final", as of May\n\n' + CLEAN,
    "empty_rows.csv": "id,score\n\na,0.5\n , \nb,1\nc,0.125\n,\n",
    "joined.csv": "id,score\na,0.5\nid,score\nb,1\nc,0.125\n",
    "spellings.csv": "id,score\na,50%\nb,TRUE\nc,1.25E-1\n",
    "lines.jsonl": [row | {"reply": {"tokens": [1, 2]}} for row in ROWS],
    "list.json": ROWS,
    "wrapped.json": {"model": "m", "results": ROWS},
    "lines.json": '{"id": "a", "score": "0.5"}\n\n{"ID": "b", "score": true}\r\n{"score": 0.125, "id": "c"}',
    "book.xlsx": {
        "Notes": [["Run of May"]],
        "Data": [["Title"], [], ["ID", "Score", "Note"], *map(list, SCORES.items())],
    },
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_scores(save, name):
    assert read_scores(save(name, SAVED[name])) == SCORES


REFUSED = {
    "empty.csv": ("", "is empty"),
    "blank.jsonl": ("\ufeff \n", "is empty"),
    "latin.csv": (b"id,score\na,1\nZo\xeb,1\n", "line 3: byte 0xEB is not UTF-8"),
    "header_only.csv": ("id,score\n", "no rows"),
    "no_rows.json": ("[]", "no rows"),
    "scores.parquet": (CLEAN, "format is not known"),
    "no_column.csv": ("Results\nid;points\na;1\n", "no column 'score'"),
    "rivals.csv": ("id,score,Score\na,1,0\n", "line 1: columns 'score' and 'Score'"),
    "long_row.csv": ("id,score\na,0,5\n", "line 2: .* does not fit"),
    "short_row.csv": ("id,score,note\na,1,x\nb,1\n", "line 3: .* does not fit"),
    "open_quote.csv": ('id,score\n"a,1\nb,1\n', "line 2: .*Close every quote"),
    "summary.csv": (CLEAN + "Average,0.54\n", "line 5: .*summary"),
    "repeated_id.csv": (CLEAN + "a,1\n", "line 5: the id 'a' is already used at line 2"),
    "no_id.csv": (CLEAN + ",1\n", "line 5: the id is empty"),
    "nan.jsonl": ('{"id": "a", "score": NaN}', "line 1: .*id 'a' is not a number from 0 to 1"),
    "range.json": ([{"id": "a", "score": 1}, {"id": "b", "score": 85}], "row 2: the score 85 of id 'b'"),
    "negative.csv": ("id,score\na,-0.1\n", "id 'a' is not a number from 0 to 1"),
    "formula_error.csv": ("id,score\na,#DIV/0!\n", "line 2: .*spreadsheet's error"),
    "cut_off.jsonl": ('{"id": "a", "score": 1}\n{"id": "b", "sc', "line 2: .*not JSON"),
    "repeated_key.jsonl": ('{"id": "a", "score": 1, "score": 0}', "'score' is given twice"),
    "not_objects.json": ("[0.5, 1]", "row 1: 0.5 is not an object"),
    "list_in_cell.jsonl": ([{"id": "a", "score": [1]}], "not a single value"),
    "two_lists.json": ({"train": ROWS, "test": ROWS}, "'train' and 'test' each hold rows"),
    "deep.json": ("[" * 51 + "]" * 51, "nested more than 50"),
    "very_deep.json": ("[" * 100_000, "nested more than 50"),
    "text.xlsx": (CLEAN, "not a readable workbook"),
    "two_sheets.xlsx": ({name: [["id", "score"], ["a", 1]] for name in "AB"}, "sheets 'A' and 'B'"),
    "date.xlsx": ({"A": [["id", "score"], ["a", datetime.date(2020, 1, 2)]]}, "sheet 'A', row 2: .*as a date"),
    "formula.xlsx": ({"A": [["id", "score"], ["a", "=1/2"]]}, "row 2: .*formula with no saved result"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_bad_file_is_refused_by_name_place_and_cause(save, name):
    content, cause = REFUSED[name]
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_scores(save(name, content))


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv: cannot be read"):
        read_problems(tmp_path / "gone.csv")
    (tmp_path / "folder.csv").mkdir()
    with pytest.raises(InputError, match="not a file"):
        read_problems(tmp_path / "folder.csv")


def test_a_file_past_the_size_limit_is_refused_unread(save):
    path = save("huge.csv", CLEAN)
    with path.open("ab") as file:
        file.truncate(tables.files.MAX_BYTES + 1)
    with pytest.raises(InputError, match="limit of 200 MB"):
        read_scores(path)


def test_a_workbook_is_measured_unpacked(save, monkeypatch):
    path = save("packed.xlsx", {"A": [["id", "score"], ["a" * 30_000, 1]]})
    monkeypatch.setattr(tables.files, "MAX_BYTES", 2 * path.stat().st_size)
    with pytest.raises(InputError, match="over the limit"):
        read_scores(path)


def test_rows_are_limited(save, monkeypatch):
    monkeypatch.setattr(tables, "MAX_ROWS", 2)
    with pytest.raises(InputError, match=r"line 4: .*more than 2 rows"):
        read_scores(save("many.csv", CLEAN))


def test_columns_can_be_named_or_switched_off(save):
    path = save("own.csv", "Task,question,Result,domain\nAdd 2 and 3.,7,5,sums\n")
    [problem] = read_problems(path, {"problem": "task", "answer": "Result", "domain": ""})
    assert (problem.problem, problem.answer, problem.domain) == ("Add 2 and 3.", "5", None)
    with pytest.raises(InputError, match="no column 'Outcome'"):
        read_problems(path, {"answer": "Outcome"})
    with pytest.raises(InputError, match="no field 'reply'"):
        read_problems(path, {"reply": "Result"})
