import json

import openpyxl
import pytest


@pytest.fixture
def save(tmp_path):
    """Writes bytes, text, JSON values or (for xlsx) sheets of rows to a file of the given name."""

    def save(name, content):
        path = tmp_path / name
        if isinstance(content, bytes):
            path.write_bytes(content)
        elif isinstance(content, str):
            path.write_bytes(content.encode())
        elif path.suffix == ".xlsx":
            workbook = openpyxl.Workbook(write_only=True)
            for title, rows in content.items():
                sheet = workbook.create_sheet(title)
                for row in rows:
                    sheet.append(row)
            workbook.save(path)
        elif path.suffix == ".jsonl":
            path.write_text("".join(f"{json.dumps(row)}\n" for row in content))
        else:
            path.write_text(json.dumps(content, indent=1))
        return path

    return save
