import pytest

from agenteval_action.authoring.privacy import Scrubber
from agenteval_action.masking import Masker
from agenteval_action.model.run import Run, ToolCall

scrub = Scrubber(Masker()).text


@pytest.mark.parametrize(
    "value",
    [
        "ann.o'neil+shop@mail.example.co.uk",
        "jürgen@müller.de",
        "ann%40example.com",
        "+1 (415) 555-0123",
        "+442079460958",
        "+49 30/1234567",
        "(415) 555-0123",
        "415-555-0123",
        "415.555.0123",
        "1-800-555-0123",
        "4155550123",
        "98765 43210",
        "020 7946 0958",
        "06 12 34 56 78",
        "090-1234-5678",
        "4111 1111 1111 1111",
        "078-05-1120",
    ],
)
@pytest.mark.parametrize("sentence", ["It is {}.", "({})", '{{"x": "{}"}}', "请联系{}谢谢", "'{}'"])
def test_masked_by_shape(value, sentence):
    before, after = sentence.format("|").split("|")
    masks = [f"{before}[masked {kind}]{after}" for kind in ("email", "phone", "number")]
    assert scrub(sentence.format(value)) in masks


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("call me on 555-0123", "0123"),
        ("电话13812345678谢谢", "5678"),
        ("my password is hunter2!", "hunter"),
        ("DB_PASSWORD=swordfish", "sword"),
        ('{"api_key": "abcdefgh"}', "abcd"),
        ("the password is swordfish", "fish"),
        ("Change my password to Blue!Sky", "Sky"),
        ("PIN 4821", "4821"),
        ("use ghp_" + "a1" * 18, "a1"),
        ("postgres://app:swordfish@db/shop", "sword"),
    ],
)
def test_masked_by_what_stands_beside_it(text, secret):
    assert secret not in scrub(text)


@pytest.mark.parametrize(
    "text",
    [
        "2024-05-20 10:30",
        "2024-05-01 2024-05-02",
        "01.02.2024 1030",
        "order #W6247578 costs $1,234,567.89",
        "order number 1234567890",
        "gift_card_7504069 to 94107-1234",
        "550e8400-e29b-41d4-a716-446655440000",
        "my password is wrong",
        "install react@18.2.0",
        "pi is 3.14159265358979",
        "call me on 2024-05-20",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert scrub(text) == text


def test_arguments_tell_an_id_from_a_phone():
    arguments = {"item_ids": ["1151293680"], "contact": {"phoneNumber": "555 01 23"}, "max_tokens": 1000}
    scrubber = Scrubber(Masker(), [Run(tool_calls=[ToolCall("swap", arguments)])])
    assert scrubber.text("1151293680, 555 01 23") == "1151293680, [masked phone]"
    assert scrubber.data(arguments) == arguments | {"contact": {"phoneNumber": "[masked phone]"}}
