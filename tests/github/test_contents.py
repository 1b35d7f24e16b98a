import pytest

from agenteval_action.github.contents import Snapshot

FILES = {name: name.encode() for name in ("e/a.yml", "e/b.csv", "e/deep/c.yml", "e/deep/er/d #1.yml", "other/e.yml")}


def copied(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("e/*.yml", ["e/a.yml"]),
        ("e/**/*.yml", ["e/a.yml", "e/deep/c.yml", "e/deep/er/d #1.yml"]),
        ("e/deep", ["e/deep/c.yml", "e/deep/er/d #1.yml"]),
        ("*/?.csv", ["e/b.csv"]),
        ("nowhere/*", []),
    ],
)
def test_globs_and_folders(hub, client, tmp_path, pattern, names):
    assert Snapshot(client, hub.add_commit(FILES), tmp_path / "none", tmp_path).copy_matches(pattern) == bool(names)
    assert copied(tmp_path) == {name: FILES[name] for name in names}


def test_only_files_that_differ_from_the_checkout_are_downloaded(hub, client, tmp_path):
    (tmp_path / "checkout/e").mkdir(parents=True)
    (tmp_path / "checkout/e/a.yml").write_bytes(FILES["e/a.yml"])
    (tmp_path / "checkout/e/b.csv").write_bytes(b"edited")
    Snapshot(client, hub.add_commit(FILES), tmp_path / "checkout", tmp_path / "base").copy_matches("e/*.*")
    assert copied(tmp_path / "base") == {name: FILES[name] for name in ("e/a.yml", "e/b.csv")}
    assert [request.path.rpartition("/")[2] for request in hub.requests if "/contents/" in request.path] == ["b.csv"]
