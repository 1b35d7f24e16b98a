import itertools
from pathlib import Path

import pytest

WORDS = "amber basil cedar delta ember fjord grove heath inlet jetty knoll larch marsh north olive".split()  # noqa: SIM905
TOPICS = [" ".join(words) for words in itertools.combinations(WORDS, 3)]
LOOK = ("get_order", {"order": 7}, "shipped")
REFUND = ("issue_refund", {"order": 7}, "ok")


def test_trouble_is_favoured_and_ordinary_traffic_kept(agenteval, chat):
    runs = [chat(topic, LOOK) for topic in TOPICS[:300]]
    runs += [
        chat("rated badly", LOOK, feedback={"rating": "thumbs_down"}),
        chat("escalated", LOOK, support={"ticket": "T-1"}),
        chat("broken", ("get_order", {}, "Error: no such order")),
        chat("crashed", error="timeout"),
        chat("endless", *[("get_order", {"order": number}, "no") for number in range(15)]),
        chat("stuck", LOOK, LOOK, LOOK),
        chat("rare", ("book_table", {"seats": 2}, "ok")),
    ]
    options = ["--thumbs-down", "feedback.rating", "--ticket", "support.ticket"]
    assert agenteval("init", agenteval.log(runs), *options) == 0
    cases = {case["id"]: case for case in agenteval.cases()}
    troubled = {name: case["tags"] for name, case in cases.items() if case["tags"] != ["ordinary"]}
    assert troubled == {
        "rated-badly": ["thumbs-down"],
        "escalated": ["ticket"],
        "broken": ["error"],
        "crashed": ["error"],
        "endless": ["loop"],
        "stuck": ["loop"],
    }
    assert len(cases) == agenteval.written()["agenteval/cases/drafted.yml"].count("# Picked") == 30
    assert "rare" in cases
    assert not any("tools" in cases[name]["expect"] for name in troubled)
    assert agenteval("run") == 0
    assert {name for name, scores in agenteval.scores().items() if min(scores.values()) < 80} == troubled.keys()

    fixed = [chat("", LOOK, answer="Sorry, here it is.", case=name) for name in troubled]
    agenteval("run", "--runs", agenteval.log(fixed, "fixed.jsonl"))
    assert all(set(agenteval.scores()[name].values()) == {100} for name in troubled)


def test_a_flood_of_errors_leaves_room_for_the_rest(agenteval, chat):
    runs = [chat(topic, ("get_order", {}, "Error: down")) for topic in TOPICS[:200]]
    runs += [chat(topic, LOOK, bad=index == 0) for index, topic in enumerate(TOPICS[200:250])]
    agenteval("cases", agenteval.log(runs), "--thumbs-down", "bad")
    tags = [case["tags"][0] for case in agenteval.cases()]
    assert [tags.count(tag) for tag in ("thumbs-down", "error", "ordinary")] == [1, 19, 10]


def test_near_duplicates_are_one_case(agenteval, chat):
    forms = [
        "Where is my order {}?",
        "where is my order #{}",
        "Hi, WHERE is my order A-{}!",
        "Where is my order {}@x.io",
    ]
    runs = [chat(form.format(number), LOOK) for form in forms for number in range(50)]
    runs += [chat(text, LOOK) for text in ("Cancel my order 1", "我的订单12在哪里", "我的订单34在哪里", "请取消订阅")]
    agenteval("cases", agenteval.log(runs))
    assert len(agenteval.cases()) == 4


def test_the_same_traces_give_the_same_files(agenteval, chat):
    agenteval.log(chat(topic, LOOK) for topic in TOPICS[:150])
    for name in ("a.yml", "b.yml"):
        agenteval("cases", "logs.jsonl", "--out", name)
    assert Path("a.yml").read_bytes() == Path("b.yml").read_bytes()


def test_a_sound_trial_sets_the_expectation(agenteval, chat):
    runs = [
        chat("Order 7?", REFUND, answer="Refunded it.", case="a", vote=-1),
        chat("Order 7?", LOOK, case="a", vote=1),
    ]
    agenteval("init", agenteval.log(runs), "--thumbs-down", "vote")
    tools = [{"name": "get_order", "arguments": {"order": 7}}]
    assert agenteval.cases()[0]["expect"] == {"tools": tools, "must_not_contain": ["Refunded it."]}


def test_an_unrated_twin_of_a_bad_run_is_no_expectation(agenteval, chat):
    runs = [chat("Order 7?", REFUND), chat("Order 7?", REFUND, ticket=12)]
    agenteval("cases", agenteval.log(runs), "--ticket", "ticket")
    assert "issue_refund" not in str(agenteval.cases())


def test_trials_that_disagree_expect_no_change_that_is_in_doubt(agenteval, chat):
    runs = [chat("Order 7?", call, case="a") for call in (REFUND, REFUND, LOOK)]
    agenteval("init", agenteval.log([*runs, chat("Bye", ("delete_user", {}, "ok"), case="b")]))
    assert {case["id"]: case["expect"] for case in agenteval.cases()}["a"] == {"forbidden_tools": ["delete_user"]}


def test_of_ordinary_cases_the_steady_one_is_preferred(agenteval, chat):
    runs = [chat("Refund order 7", *calls, case="shaky") for calls in ([LOOK, REFUND], [LOOK])]
    agenteval("cases", agenteval.log([*runs, chat("Track it", LOOK, case="steady")]), "--count", 1)
    assert [case["id"] for case in agenteval.cases()] == ["steady"]


def test_conversations_that_open_alike_stay_apart(agenteval, chat):
    runs = [
        {"messages": chat("Hi")["messages"] + chat(wish, call)["messages"] + [{"role": "user", "content": "Bye"}]}
        for wish, call in (("Track the parcel", LOOK), ("Give me my money back", REFUND))
    ]
    agenteval("init", agenteval.log(runs))
    turns = sorted(case["turns"] for case in agenteval.cases())
    assert turns == [["Hi", "Give me my money back"], ["Hi", "Track the parcel"]]
    assert agenteval("run") == 0


def test_private_values_reach_no_file_and_the_real_run_still_fits(agenteval, chat):
    private = ["ann@corp.io", "4155550123", "hunter2x", "sk-" + "a1" * 15, "from-the-environment", "Elm Street"]
    agenteval.environ["SHOP_TOKEN"] = private[4]
    arguments = {"to": [private[0]], "phone": int(private[1]), "password": private[2], "plan": "pro", private[0]: 1}
    said = " ".join(private[:5])
    runs = [
        chat(f"Sign me up: {said}", ("create_user", arguments, private[5]), case="a", address=private[5]),
        chat("Try again", ("create_user", arguments, f"Error: {'x' * 100} {said}"), case=private[0]),
        chat("Who am I?", ("get_user", arguments, "ok"), answer=f"You are known to us as {said}", case="c", up=False),
    ]
    assert agenteval("init", agenteval.log(runs), "--thumbs-down", "up") == 0
    everything = str(agenteval.written()) + agenteval.output
    assert [value for value in private if value[:8] in everything] == []
    anything = {"$any": True}
    expected = {"to": [anything], "phone": anything, "password": anything, "plan": "pro"}
    assert agenteval.cases()[-1]["expect"]["tools"] == [{"name": "create_user", "arguments": expected}]
    for source in ([], ["--runs", "logs.jsonl"]):
        assert agenteval("run", "--case", "a", *source) == 0
        assert set(agenteval.scores()["a"].values()) == {100}


def test_awkward_arguments_make_a_valid_case(agenteval, chat):
    arguments = {"filter": {"$gt": 1}, "<<": {"a": 2}, "a": "1e3", "b": 1e-7, "c": None, "big": 10**120, "d": "NO"}
    agenteval("init", agenteval.log([chat("a: b\n# c\u2028\x00", ("update[x]: #", arguments, "ok"), case="007")]))
    assert agenteval("run") == 0
    assert agenteval.scores()["007"]["code_side_effects"] == 100


@pytest.mark.parametrize(
    ("option", "bad", "good"),
    [
        ("thumbs_down", True, False),
        ("thumbs_up", False, True),
        ("score", 0, 1),
        ("vote", "👎", None),
        ("vote", ["Negative"], "up"),
        ("stars=1,2", 2.0, 5),
    ],
)
def test_ratings_as_people_log_them(agenteval, chat, option, bad, good):
    key = option.partition("=")[0]
    agenteval("cases", agenteval.log([chat("bad", **{key: bad}), chat("good", **{key: good})]), "--thumbs-down", option)
    assert {case["id"]: case["tags"] for case in agenteval.cases()} == {"bad": ["thumbs-down"], "good": ["ordinary"]}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--thumbs-down", "starz"], "no run has a value at `starz`"),
        (["--thumbs-down", "stars"], "--thumbs-down stars=1,2"),
        (["--count", "0"], "cannot draft 0 cases"),
        (["--field", "mesages=traj"], "Did you mean `messages`?"),
        (["--out", "mine.yml"], "never overwritten"),
        (["--out", "cases.csv"], "drafted as YAML"),
        (["--suite", "none.yml"], "no such suite"),
    ],
)
def test_bad_options(agenteval, chat, options, message):
    Path("mine.yml").write_text("mine")
    assert agenteval("cases", agenteval.log([chat("Hi", stars=3)]), *options) == 2
    assert message in agenteval.output
    assert (agenteval.written(), Path("mine.yml").read_text()) == ({}, "mine")


def test_a_second_draft_adds_only_what_is_new(agenteval, chat):
    runs = [chat("Write to ann@corp.io today", LOOK), chat("Find shoes", LOOK)]
    agenteval("init", agenteval.log(runs))
    before = agenteval.written()
    assert agenteval("cases", "logs.jsonl") == 0
    assert agenteval.written() == before
    agenteval("cases", agenteval.log([*runs, chat("Close my account", LOOK)]))
    assert [case["id"] for case in agenteval.cases("drafted-2")] == ["close-my-account"]
    assert agenteval("run") == 0


def test_an_own_suite_is_heeded_and_told_what_to_add(agenteval, chat):
    Path("agenteval.yml").write_text(
        "agent: {command: run-it}\ntools: {error_pattern: ^Oops, side_effects: [ping]}\n"
        "policies: [{never_pass: 'K-\\d+'}]\ncases: [{id: old, input: Hello, expect: {tools: []}}]"
    )
    runs = [chat("Use K-77", ("ping", {"n": 1}, "ok")), chat("Once more", ("ping", {}, "Oops"))]
    assert agenteval("cases", agenteval.log(runs)) == 0
    assert "Add agenteval/cases/drafted.yml to `cases`" in agenteval.output
    failed, sound = agenteval.cases()
    assert (failed["tags"], sound["expect"]["tools"]) == (["error"], [{"name": "ping", "arguments": {"n": 1}}])
    assert "77" not in str(agenteval.written())
    assert not Path("agenteval/runs").exists()
