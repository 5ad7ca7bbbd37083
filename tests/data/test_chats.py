import json

import pytest

from evolution.data.chats import read_chats
from evolution.data.secrets import redact
from evolution.errors import InputError

ASKED = {"role": "user", "content": "Where is it?"}


@pytest.mark.parametrize(
    "lines",
    [
        [
            {"role": "User ", "content": "\x1b[32mWhere\u00a0is it?\x1b[0m\x00"},
            {"role": "ai", "tool_calls": [{"name": "find"}]},
        ],
        [ASKED, {"role": "assistant", "content": None, "tool_calls": [{"function": {"name": "find"}}]}],
        [
            {
                "conversations": [
                    {"from": "human", "value": "Where is it?"},
                    {"from": "gpt", "tool_calls": [{"name": "find"}]},
                ]
            }
        ],
        [
            {"message": {"role": "user", "content": [{"type": "text", "text": "Where is it?"}]}},
            {"message": {"role": "assistant", "content": [{"type": "tool_use", "name": "find", "input": {}}]}},
            {"message": {"role": "user", "content": [{"type": "tool_result", "content": "Here."}]}},
        ],
    ],
)
def test_the_usual_exports_read_alike(tmp_path, lines):
    (tmp_path / "log.jsonl").write_text("\r\n".join(map(json.dumps, lines * 2)), "utf-8-sig")
    assert [(case.problem, case.tool) for case in read_chats(tmp_path / "log.jsonl")] == [("Where is it?", "find")]


def test_a_file_with_no_user_in_it_is_refused(tmp_path):
    (tmp_path / "log.jsonl").write_text('{"level": "info"}')
    with pytest.raises(InputError, match="no message from a user"):
        read_chats(tmp_path / "log.jsonl")


@pytest.mark.parametrize(
    "text",
    [
        "export OPENAI_API_KEY=SECRET",
        '{"client_secret": "SECRET two"}',
        "use sk-SECRETabcdefghijkl please",
        "postgres://app:SECRET@db/x",
        "curl -H 'Authorization: Basic SECRET'",
        "curl -u me:SECRET host",
        "mysql --password SECRET",
        "my password for the shop is SECRET1",
        "-----BEGIN RSA PRIVATE KEY-----\nSECRET",
        "**Password:** SECRET",
        "Password:\nSECRET",
        "DB_PASS=SECRET STRIPE_KEY=SECRET",
        "log in as me with password SECRET22",
        "it is wJalrXUtnFEMI/K7SECRET/bPxRfiCYEXAMPLEKE",
        "try a9Xk2SECRET7qLm4Zt81bQw",
    ],
)
def test_secrets_are_redacted(text):
    assert "SECRET" not in redact(text)


@pytest.mark.parametrize(
    "text",
    [
        "My password is wrong.",
        "The password reset has a key: speed.",
        "How many tokens does order 123456789 take?",
        "See docs/getting-started-guide-2024",
    ],
)
def test_ordinary_text_stays(text):
    assert redact(text) == text
