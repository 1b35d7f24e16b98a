"""One function a REST operation. Each returns a status and a reply, or raises Failure."""

import hashlib
import re
from typing import NamedTuple

ROUTES = []


class Failure(Exception):
    def __init__(self, status, message):
        self.status, self.message = status, message


class Stored(NamedTuple):
    """A reply that is a redirect to the storage host."""

    id: int


def route(method, path, permission):
    path = path if path.startswith("/") else "/repos/{owner}/{repo}/" + path
    pattern = re.sub(r"\{(\w+)\}", lambda name: f"(?P<{name[1]}>{'.+' if name[1] == 'path' else '[^/]+'})", path)

    def register(function):
        ROUTES.append((method, path, re.compile(pattern), permission, function))
        return function

    return register


def one(items, **wanted):
    for item in items:
        if all(str(item[key]) == str(value) for key, value in wanted.items()):
            return item
    raise Failure(404, "Not Found")


def shown_release(hub, release):
    address = f"{hub.uploads_url}/repos/acme/agent/releases/{release['id']}/assets{{?name,label}}"
    return {**release, "upload_url": address}


def all_assets(hub):
    return [asset for release in hub.releases for asset in release["assets"]]


def unlocked_release_of(hub, asset):
    return unlocked(next(release for release in hub.releases if asset in release["assets"]))


def unlocked(release):
    if release["immutable"] and not release["draft"]:
        raise Failure(422, "Cannot upload assets to an immutable release.")
    return release


def refuse_taken(release, name):
    if any(asset["name"] == name for asset in release["assets"]):
        raise Failure(422, "Validation Failed")


@route("GET", "/user", None)
def user(hub, request):
    if hub.user["type"] == "Bot":
        raise Failure(403, "Resource not accessible by integration")
    return 200, {**hub.user, "user_view_type": "private"}


@route("GET", "releases", "contents: read")
def releases(hub, request):
    visible = [release for release in hub.releases if not release["draft"] or hub.may("contents: write")]
    if int(request.query.get("page", 1)) * int(request.query.get("per_page", 30)) > 1000:
        raise Failure(422, "Only the first 1000 results are available.")
    return 200, [shown_release(hub, release) for release in request.page(visible[::-1])]


@route("GET", "releases/tags/{tag}", "contents: read")
def release_by_tag(hub, request, tag):
    return 200, shown_release(hub, one(hub.releases, tag_name=tag, draft=False))


@route("GET", "releases/latest", "contents: read")
def latest_release(hub, request):
    return 200, shown_release(hub, one(hub.releases[::-1], draft=False, prerelease=False))


@route("GET", "releases/{release_id}", "contents: read")
def release(hub, request, release_id):
    return 200, shown_release(hub, one(hub.releases, id=release_id))


@route("POST", "releases", "contents: write")
def create_release(hub, request):
    created = hub.add_release(request.body["tag_name"], draft=request.body["draft"], immutable=hub.immutable_releases)
    return 201, shown_release(hub, created)


@route("PATCH", "releases/{release_id}", "contents: write")
def edit_release(hub, request, release_id):
    found = one(hub.releases, id=release_id)
    if not request.body["draft"]:
        hub.publish(found)
    return 200, shown_release(hub, found)


@route("GET", "releases/assets/{asset_id}", "contents: read")
def asset(hub, request, asset_id):
    found = one(all_assets(hub), id=asset_id)
    return (302, Stored(found["id"])) if request.accept == "application/octet-stream" else (200, found)


@route("POST", "releases/{release_id}/assets", "contents: write")
def upload_asset(hub, request, release_id):
    target = unlocked(one(hub.releases, id=release_id))
    name = re.sub(r"[^\w.-]", ".", request.query["name"], flags=re.ASCII)
    refuse_taken(target, name)
    return 201, hub.add_asset(target, name, request.body)


@route("PATCH", "releases/assets/{asset_id}", "contents: write")
def rename_asset(hub, request, asset_id):
    found = one(all_assets(hub), id=asset_id)
    if found["name"] != request.body["name"]:
        refuse_taken(unlocked_release_of(hub, found), request.body["name"])
    found.update(request.body)
    return 200, found


@route("DELETE", "releases/assets/{asset_id}", "contents: write")
def delete_asset(hub, request, asset_id):
    found = one(all_assets(hub), id=asset_id)
    unlocked_release_of(hub, found)["assets"].remove(found)
    return 204, None


def checked_length(post):
    if len(post.get("body", "")) > 65536:
        raise Failure(422, "Body is too long (maximum is 65536 characters)")
    return post


@route("GET", "issues/{issue_number}/comments", "pull-requests: read")
def comments(hub, request, issue_number):
    return 200, request.page(hub.comments.get(int(issue_number), []))


@route("POST", "issues/{issue_number}/comments", "pull-requests: write")
def add_comment(hub, request, issue_number):
    return 201, hub.add_comment(int(issue_number), checked_length(request.body)["body"], hub.user)


@route("PATCH", "issues/comments/{comment_id}", "pull-requests: write")
def edit_comment(hub, request, comment_id):
    comment = one((each for thread in hub.comments.values() for each in thread), id=comment_id)
    comment.update(checked_length(request.body))
    return 200, comment


@route("DELETE", "issues/comments/{comment_id}", "pull-requests: write")
def delete_comment(hub, request, comment_id):
    comment = one((each for thread in hub.comments.values() for each in thread), id=comment_id)
    next(thread for thread in hub.comments.values() if comment in thread).remove(comment)
    return 204, None


@route("GET", "issues", "issues: read")
def issues(hub, request):
    creator, state = request.query.get("creator"), request.query.get("state", "open")
    found = [issue for issue in hub.issues if issue["state"] == state and creator in (None, issue["user"]["login"])]
    return 200, request.page(found[::-1])


@route("POST", "issues", "issues: write")
def open_issue(hub, request):
    hub.issues.append({"number": hub.new_id(), "state": "open", "user": hub.user, **checked_length(request.body)})
    return 201, hub.issues[-1]


@route("PATCH", "issues/{issue_number}", "issues: write")
def edit_issue(hub, request, issue_number):
    issue = one(hub.issues, number=issue_number)
    issue.update(checked_length(request.body))
    return 200, issue


@route("GET", "pulls", "pull-requests: read")
def pulls(hub, request):
    return 200, request.page([pull for pull in hub.pulls.values() if pull["head"]["label"] == request.query["head"]])


@route("GET", "pulls/{pull_number}", "pull-requests: read")
def pull(hub, request, pull_number):
    return 200, one(hub.pulls.values(), number=pull_number)


@route("GET", "pulls/{pull_number}/files", "pull-requests: read")
def pull_files(hub, request, pull_number):
    return 200, request.page([{"filename": path} for path in hub.changed_files[int(pull_number)]])


def artifact_page(request, artifacts):
    return 200, {"total_count": len(artifacts), "artifacts": request.page(artifacts)}


@route("GET", "actions/artifacts", "actions: read")
def artifacts(hub, request):
    return artifact_page(request, [each for each in hub.artifacts if each["name"] == request.query["name"]])


@route("GET", "actions/runs/{run_id}/artifacts", "actions: read")
def run_artifacts(hub, request, run_id):
    return artifact_page(request, [each for each in hub.artifacts if each["workflow_run"]["id"] == int(run_id)])


@route("GET", "actions/artifacts/{artifact_id}/{archive_format}", "actions: read")
def artifact_zip(hub, request, artifact_id, archive_format):
    return 302, Stored(one(hub.artifacts, id=artifact_id)["id"])


@route("GET", "actions/runs/{run_id}", "actions: read")
def run(hub, request, run_id):
    return 200, one(hub.runs.values(), id=run_id)


@route("GET", "contents/{path}", "contents: read")
def content(hub, request, path):
    assert request.accept == "application/vnd.github.raw+json"
    files = hub.commits.get(request.query["ref"], {})
    if path not in files:
        raise Failure(404, "Not Found")
    return 200, files[path]


@route("GET", "git/trees/{tree_sha}", "contents: read")
def tree(hub, request, tree_sha):
    if tree_sha not in hub.commits:
        raise Failure(404, "Not Found")
    entries, folders = [], {}
    for path, data in hub.commits[tree_sha].items():
        name, _, rest = path.partition("/")
        if rest:
            folders.setdefault(name, {})[rest] = data
        else:
            blob = hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()
            entries.append({"path": name, "type": "blob", "sha": blob})
    entries += [{"path": name, "type": "tree", "sha": hub.add_commit(files)} for name, files in folders.items()]
    return 200, {"sha": tree_sha, "truncated": False, "tree": entries}
