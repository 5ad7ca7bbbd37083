import dspy
import pytest

from evolution.models.adapter import CompactAdapter, Miss

ONE, TWO = dspy.Signature("question -> step", "Solve."), dspy.Signature("question -> working, final_answer")


@pytest.mark.parametrize("text", [r"\frac{1}{2}\times\beta \neq \theta", "{a} {{b}} {", "x<y & y>z", '"a"\n\nb: c'])
def test_text_arrives_intact_both_ways(text):
    adapter = CompactAdapter()
    assert adapter.format(ONE, [], {"question": text}).messages[-1].text.endswith(text)
    assert adapter.parse(ONE, text) == {"step": text}
    assert adapter.parse(TWO, f"Working: {text}\n**Final answer:** {text}") == {"working": text, "final_answer": text}


def test_demos_are_chat_turns_after_the_instructions_and_before_the_input():
    prompt = CompactAdapter().format(
        ONE, [{"question": "1+1", "step": "2"}, {"question": "unsolved"}], {"question": "2+2"}
    )
    assert prompt.system == "Solve."
    turns = [(message.role, message.text) for message in prompt.messages]
    assert turns == [("user", "Question: 1+1"), ("assistant", "2"), ("user", "Question: 2+2")]


@pytest.mark.parametrize("reply", ["<think>maybe 5</think>\n4", "maybe 5</think>4", "Step: 4"])
def test_thinking_and_an_echoed_label_are_not_the_answer(reply):
    assert CompactAdapter().parse(ONE, reply) == {"step": "4"}


@pytest.mark.parametrize(("signature", "reply"), [(ONE, " "), (ONE, "<think>4"), (TWO, "Working: 2 + 2")])
def test_an_unreadable_reply_is_a_miss(signature, reply):
    with pytest.raises(Miss):
        CompactAdapter().parse(signature, reply)
