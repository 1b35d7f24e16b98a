import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from agenteval_action.judges import cache as cache_module
from agenteval_action.judges.cache import Cache, cache_folder
from agenteval_action.judges.verdict import Verdict
from agenteval_action.model.case import Case
from agenteval_action.model.run import Run

KEYS = [f"{number:064x}" for number in range(4)]


def verdict(score=80):
    return Verdict(score, {}, "Fine.", "judge", {}, None, 1)


def test_the_environment_can_move_the_cache(tmp_path):
    assert cache_folder(tmp_path, {}) == tmp_path / ".agenteval-cache"
    assert cache_folder(tmp_path, {"AGENTEVAL_CACHE_DIR": str(tmp_path / "kept")}) == tmp_path / "kept"


@pytest.mark.parametrize(
    "damage", [lambda text: text[:30], lambda _: b"\xff\x00", lambda _: b"[]", lambda text: text.replace(b"80", b"870")]
)
def test_a_damaged_entry_is_a_miss_and_is_replaced(tmp_path, damage):
    cache, file = Cache(tmp_path), tmp_path / "judge" / f"{KEYS[0]}.json"
    cache.add(KEYS[0], verdict())
    file.write_bytes(damage(file.read_bytes()))

    assert cache.verdict(KEYS[0]) is None
    cache.add(KEYS[0], verdict(70))
    assert cache.verdict(KEYS[0]).score == 70


def test_readers_always_find_a_whole_entry_while_others_write(tmp_path):
    Cache(tmp_path).add(KEYS[0], verdict())

    def write_and_read(score):
        cache = Cache(tmp_path)
        cache.add(KEYS[0], verdict(score))
        return cache.verdict(KEYS[0])

    with ThreadPoolExecutor(8) as pool:
        assert None not in list(pool.map(write_and_read, range(100)))


def test_entries_go_when_long_unused_or_too_many_and_other_files_stay(tmp_path, monkeypatch):
    cache, folder = Cache(tmp_path), tmp_path / "judge"
    for key in KEYS:
        cache.add(key, verdict())
    (folder / "notes.json").touch()
    (folder / f".{KEYS[0]}.json.0a0a0a0a.tmp").touch()
    for file in folder.iterdir():
        days = 1 if KEYS[1] in file.name else 40
        os.utime(file, (time.time() - days * 86400,) * 2)
    cache.verdict(KEYS[0])

    cache.prune()
    assert {file.stem for file in folder.iterdir()} == {KEYS[0], KEYS[1], "notes", ".gitignore"}
    monkeypatch.setattr(cache_module, "KEPT_ENTRIES", 1)
    cache.prune()
    assert {file.stem for file in folder.iterdir()} == {KEYS[0], "notes", ".gitignore"}


def test_a_cache_that_cannot_be_written_costs_no_verdict(judging, tmp_path):
    (tmp_path / ".agenteval-cache").touch()
    with judging() as judge:
        assert judge.submit(Case("a", "Hi"), Run("Hello"), "llm_truth").result(30).value == 95
        assert "not cached" in judge.warnings([])[0]
