import re

import dspy
import pytest
from chat_server import Say

from evolution.models import tools
from evolution.models.adapter import Miss
from evolution.models.calls import Ask, Reply, Tool, ToolCall, Turn

PREDICT = dspy.Predict("request -> reply", max_tokens=40)
SIDES = {"type": "dict", "properties": {"type": {"type": "float"}, "sides": {"type": "tuple"}, "x": {"type": "any"}}}
AREA = Tool(name="math.area", description="Area of a shape.", parameters=SIDES)
NAMES = ["math.area", "math_area", "math area", "PDF&URLTool", "3d", "天気", "x" * 70, "x" * 71]
ASK = Ask(turns=(Turn(role="system", content="Help."), Turn(role="user", content="Area?")), max_tokens=9, tools=(AREA,))


def offer(engine, offered=(AREA,), **config):
    with engine.active():
        return PREDICT(request="Area?", config={"tools": offered, **config})


def written(text, ask=ASK, whole=True, seen=None):
    def answer(ask):
        (seen if seen is not None else []).append(ask)
        return Reply(text=text, whole=whole, model="m", input_tokens=1, output_tokens=1, cost=0)

    return tools.as_text(answer, ask)


def test_a_call_comes_back_under_the_tools_own_name_and_is_paid_for_once(serve, engine):
    server = serve(lambda chat: Say(calls={"math_area": {"sides": [3, 4]}}))
    for run in "ab":
        prediction = offer(engine(server, run))
        assert prediction.tool_calls == (ToolCall(id="call_0", name="math.area", arguments={"sides": [3, 4]}),)
        assert prediction.reply == ""
    [chat] = server.chats
    assert chat.body["tools"][0]["function"]["parameters"] == {
        "type": "object",
        "properties": {"type": {"type": "number"}, "sides": {"type": "array", "items": {}}, "x": {}},
    }


def test_names_that_a_provider_would_refuse_are_sent_distinct_and_mapped_back(serve, engine):
    server = serve(lambda chat: Say(calls={name: {} for name in chat.tools}))
    prediction = offer(engine(server), tuple(Tool(name=name, description="") for name in NAMES))
    assert [call.name for call in prediction.tool_calls] == NAMES
    assert all(re.fullmatch("[A-Za-z_][A-Za-z0-9_-]{0,63}", name) for name in server.chats[0].tools)


def test_an_answer_in_words_has_no_calls(serve, engine):
    prediction = offer(engine(serve(lambda chat: "Twelve.")))
    assert (prediction.reply, prediction.tool_calls) == ("Twelve.", ())


def test_cut_off_arguments_are_a_miss_unless_only_the_name_is_wanted(serve, engine):
    cutting = engine(serve(lambda chat: Say(calls={"math_area": {"x": 1}}, finish="length")))
    assert offer(cutting, name_only=True).tool_calls == (ToolCall(id="call_0", name="math.area"),)
    with pytest.raises(Miss, match="cut off"):
        offer(cutting)


def test_a_call_that_cannot_be_read_is_a_miss(serve, engine):
    with pytest.raises(Miss, match="cannot be read"):
        offer(engine(serve(lambda chat: "<tool_call>[{area}]</tool_call>")))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ('<tool_call>[{"name": "a", "arguments": {"x": 1}}, {"name": "b"}]</tool_call>', ["a", "b"]),
        ('<tool_call>{"name": "a"}</tool_call>\n<tool_call>{"name": "b"}', ["a", "b"]),
        ('<think><tool_call>[{"name": "a"}]</tool_call></think><tool_call>[]</tool_call>', []),
    ],
)
def test_calls_are_read_from_text(text, names):
    reply = written(text)
    assert ([call.name for call in reply.tool_calls], reply.text) == (names, "")


@pytest.mark.parametrize("block", ["[{", "[1]", '["a"]', '[{"name": 3}]', '[{"name": "a", "arguments": 3}]', "null"])
def test_a_broken_call_stays_in_the_text(block):
    reply = written(f"<tool_call>{block}</tool_call>")
    assert (reply.tool_calls, reply.text) == ((), f"<tool_call>{block}</tool_call>")


def test_a_written_name_is_enough_when_only_the_name_is_wanted():
    reply = written('<tool_call>[{"name": "math.area", ', ASK.model_copy(update={"name_only": True}), whole=False)
    assert (reply.whole, reply.tool_calls[0].name) == (True, "math.area")


def test_as_text_the_tools_come_first_and_results_follow_their_calls():
    reply, seen = written('<tool_call>[{"name": "math.area", "arguments": {}}]</tool_call>'), []
    result = Turn(role="tool", content="12", call_id=reply.tool_calls[0].id)
    written("12", ASK.model_copy(update={"turns": (*ASK.turns, reply.turn, result)}), seen=seen)
    system, _, call, response = seen[0].turns
    assert system.content.index("Area of a shape.") < system.content.index("Help.")
    assert call.content == '<tool_call>[{"name": "math.area", "arguments": {}}]</tool_call>'
    assert response == Turn(role="user", content="<tool_response>12</tool_response>")


def test_half_a_surrogate_pair_in_a_written_call_can_be_journalled():
    reply = written(r'<tool_call>{"name": "math.area", "arguments": {"x": "\ud83d"}}</tool_call>')
    assert Reply.model_validate_json(reply.model_dump_json()).tool_calls[0].arguments == {"x": "?"}
