"""What the fake GitHub holds, and the ways a test sets it up."""

import hashlib
import io
import itertools
import zipfile
from datetime import datetime, timedelta

REPOSITORY = "acme/agent"
REPOSITORY_ID, FORK_ID = 1, 2
BOT = {"login": "github-actions[bot]", "type": "Bot"}


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


class Repository:
    def __init__(self):
        self.releases = []
        self.immutable_releases = False  # the repository's setting, for releases made through the API
        self.comments = {}  # by the number of the pull request or issue
        self.issues = []
        self.pulls = {}
        self.changed_files = {}
        self.runs = {}
        self.artifacts = []
        self.commits = {}  # sha: {path: bytes}
        self.blobs = {}  # the bytes of assets and artifacts, by id
        self.user = BOT  # whom the token stands for
        self._ids = itertools.count(100)

    def new_id(self):
        return next(self._ids)

    def add_release(self, tag, assets=(), *, draft=False, prerelease=False, immutable=False):
        number = self.new_id()
        release = {
            "id": number,
            "tag_name": tag,
            "draft": draft,
            "prerelease": prerelease,
            "immutable": immutable,
            "published_at": None,
            "html_url": f"https://github.com/{REPOSITORY}/releases/tag/{tag}",
            "assets": [],
        }
        self.releases.append(release)
        if not draft:
            self.publish(release)
        for name in assets:
            self.add_asset(release, name, assets[name])
        return release

    def publish(self, release):
        moment = datetime(2027, 1, 1) + timedelta(minutes=self.new_id())
        release.update(draft=False, published_at=f"{moment.isoformat()}Z")

    def add_asset(self, release, name, content, state="uploaded"):
        asset = {"id": self.new_id(), "name": name, "state": state, "size": len(content)}
        release["assets"].append(asset)
        self.blobs[asset["id"]] = content
        return asset

    def assets_of(self, release):
        return {asset["name"]: self.blobs[asset["id"]] for asset in release["assets"]}

    def add_commit(self, files):
        sha = hashlib.sha1(str(self.new_id()).encode()).hexdigest()
        self.commits[sha] = files
        return sha

    def set_pull(self, number, head, base, *, fork=False, branch="change", labels=()):
        """Open a pull request, or push to it."""
        owner, repository_id = ("stranger", FORK_ID) if fork else ("acme", REPOSITORY_ID)
        self.pulls[number] = {
            "number": number,
            "state": "open",
            "labels": [{"name": name} for name in labels],
            "head": {
                "sha": head,
                "ref": branch,
                "label": f"{owner}:{branch}",
                "repo": {"id": repository_id, "full_name": f"{owner}/agent"},
            },
            "base": {"sha": base, "ref": "main", "repo": {"id": REPOSITORY_ID, "full_name": REPOSITORY}},
        }
        before, after = self.commits.get(base, {}), self.commits.get(head, {})
        self.changed_files[number] = sorted(path for path in before | after if before.get(path) != after.get(path))
        return self.pulls[number]

    def add_comment(self, number, body, user):
        comment = {"id": self.new_id(), "body": body, "user": user}
        self.comments.setdefault(number, []).append(comment)
        return comment

    def add_run(self, event, sha, *, branch="main", fork=False):
        owner, repository_id = ("stranger", FORK_ID) if fork else ("acme", REPOSITORY_ID)
        number = self.new_id()
        self.runs[number] = {
            "id": number,
            "event": event,
            "head_branch": branch,
            "head_sha": sha,
            "run_started_at": f"{datetime.now().astimezone().isoformat(timespec='seconds')}",
            "head_repository": {"id": repository_id, "full_name": f"{owner}/agent", "owner": {"login": owner}},
        }
        return self.runs[number]

    def add_artifact(self, run_id, name, packed):
        run = self.runs[run_id]
        artifact = {
            "id": self.new_id(),
            "name": name,
            "expired": False,
            "workflow_run": {
                "id": run_id,
                "repository_id": REPOSITORY_ID,
                "head_repository_id": run["head_repository"]["id"],
                "head_branch": run["head_branch"],
                "head_sha": run["head_sha"],
            },
        }
        self.artifacts.append(artifact)
        self.blobs[artifact["id"]] = packed
        return artifact

    def files_of(self, artifact):
        with zipfile.ZipFile(io.BytesIO(self.blobs[artifact["id"]])) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    def payload(self, **event):
        """An event's payload."""
        return {"repository": {"id": REPOSITORY_ID, "full_name": REPOSITORY, "default_branch": "main"}, **event}
