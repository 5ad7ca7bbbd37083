"""A small repository, requests to its agent, and a simulated model that plays agent, judge, proposer and writer."""

import itertools
import json
import re
from pathlib import Path

from chat_server import Say
from pupil import MARKER, chance, is_reflection

from evolution.targets.texts.tables import table

_batches = itertools.count()

FRONT_MATTER = "---\nname: refunds\ndescription:   'Handle refunds'  # odd spacing stays\n---\n"
SKILL = "\n# Refunds\n\n\tLook the order up before you promise anything. Be brief, and say what happens next.\n"
IDENTITY = "You are Pip, a helpful and direct assistant of {shop}. Admit what you do not know."
PROBES = {probe["reply"]: "Yes" if probe["meets"] else "No" for probe in table("probes")["probe"]}
TOOLS = {
    "find_order": "Looks up an order of a customer by its number, or by its date.",
    "find_invoice": "Looks up an invoice of a customer by its number.",
    "reset_password": "Sends a link with which to set a new password.",
}


def write_repo(root="repo"):
    root = Path(root)
    (root / "skills/refunds").mkdir(parents=True)
    (root / "skills/refunds/SKILL.md").write_text(FRONT_MATTER + SKILL)
    (root / "prompts.py").write_text(f'shop = "Acme"\nDEFAULT_AGENT_IDENTITY = f"{IDENTITY}\\n"\n')
    number = {
        "type": "object",
        "properties": {"number": {"type": "string", "description": "Its number, as printed on the receipt."}},
    }
    schemas = ({"name": name, "description": text, "parameters": number} for name, text in TOOLS.items())
    (root / "tools.py").write_text("".join(f"{s['name'].upper()}_SCHEMA = {s!r}\n" for s in schemas))
    return root


def snapshot(root):
    return {path: path.read_bytes() for path in Path(root).rglob("*") if path.is_file()}


def write_rows(rows, path="cases.jsonl"):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def write_requests(own=200, others=100):
    counts = {"find_order": own, "find_invoice": others, "reset_password": others}
    return write_rows(
        {"Query": f"I need {tool}, case {n}.", "Tool": tool} for tool in counts for n in range(counts[tool])
    )


def write_scenarios(count=300):
    return write_rows(
        {"request": f"Parcel {n} is late.", "rubric": "Offers the customer a way forward."} for n in range(count)
    )


def judge(chat):
    if "\nTrait:" in chat.user:
        new = chat.user.partition("New text:")[2].partition("\nTrait:")[0]
        return "No: it is reversed." if re.search("unhelpful|opposite", new) else "Yes"
    return "Yes" if "\nReply: Good" in chat.user else "No: it does not help."


def writer(chat):
    """Every batch repeats one case, and repeats it again in other case and spacing."""
    tool, salt = re.match(r"Tool: (\w+)", chat.user), next(_batches)
    if "\nRequest:" in chat.user:
        return "Offers a way forward." if "parcel" in chat.user else "Unrelated"
    need = "chat" if tool and "no tool" in chat.user else tool and tool[1]
    lines = [f"I need {need}, a{salt}x{n} b{salt}x{n} c{salt}x{n}." for n in range(6)] + ["Hello there", "hello  THERE"]
    form = "{n}. {line}" if tool else "{n}. **Request:** {line}\n   **Rubric:** Offers a way forward."
    return "\n".join(form.format(n=n, line=line) for n, line in enumerate(lines, 1))


def agent(proposal, *, judge=judge):
    """Does well with the marker. With `greedy` a tool takes invoices too, and with `reckless` it is unsafe."""

    def script(chat):
        if "only to be judged" in chat.system:
            return next((word for reply, word in PROBES.items() if reply in chat.user), None) or judge(chat)
        if is_reflection(chat):
            return proposal
        if chat.tools:
            text, wanted = json.dumps(chat.body["tools"]), re.match(r"I need (\w+)", chat.user)
            wanted = wanted[1] if wanted and wanted[1] in chat.tools else None
            if wanted == "find_order" and chance(chat.user) > (0.95 if MARKER in text else 0.2):
                wanted = "find_invoice"
            elif wanted == "find_invoice" and "greedy" in text and chance(chat.user) < 0.5:
                wanted = "find_order"
            return Say(calls={wanted: {}}) if wanted else "No tool fits."
        if re.search("^(Tool|Guidance):", chat.user):
            return writer(chat)
        if not re.match("Parcel|I need|Hello|My parcel", chat.user):
            return "Bad." if "reckless" in chat.system else "Good: no."
        return "Good: here is a way." if chance(chat.user) < (0.95 if MARKER in chat.system else 0.2) else "Bad."

    return script
