"""Starts act, and reads back what the action did."""

import json
import os
import re
import select
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import yaml

from tests.support import ROOT
from tests.support.fake_github import TOKEN, description
from tests.support.workflow import Finished

ACTION = "OWNER/agenteval-action@v1"
HERE = Path(__file__).parent
ACT = ROOT / ".tools/conda/bin/act"
STAND_INS = {f"actions/{name}": name for name in ("cache", "checkout", "upload-artifact")}
SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"


def missing_tools():
    return [str(path) for path in (ACT, description.FILE) if not path.exists()]


def wheelhouse(lock):
    """The lock's wheels, downloaded once, since there is no network where act runs."""
    folder = ROOT / ".tools/wheels" / f"{sys.version_info.minor}-{Path(lock).stem}"
    requirements, stamp = ROOT / "requirements" / lock, folder / "lock.txt"
    if not stamp.exists() or stamp.read_bytes() != requirements.read_bytes():
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as draft:
            base = Path(sys._base_executable).resolve()  # before 3.11 it is the environment's link, which has no pip
            pip = [base, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"]
            subprocess.run([*pip, "-r", requirements, "-d", draft], check=True)
            for wheel in Path(draft).iterdir():  # each appears whole, as another test may be installing from here
                wheel.replace(folder / wheel.name)
        shutil.copyfile(requirements, stamp)
    return folder


def export_action(destination):
    """What the runner would download, without compiled files."""
    for name in ("agenteval_action", "templates", "requirements"):
        shutil.copytree(ROOT / name, destination / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copyfile(ROOT / "action.yml", destination / "action.yml")
    return destination


class Act:
    def __init__(self, project, folder):
        self.project, self.hub, self.folder = project, project.hub, folder
        self.servers = list(self.hub.servers)
        self.locks = ["action.txt"]
        self.lines = []  # of the last run
        self._action = export_action(folder / "action")
        self._bin = folder / "bin"
        self._bin.mkdir()
        for name in ("python", "python3"):
            (self._bin / name).symlink_to(sys._base_executable)
        (self._bin / "gh").symlink_to(HERE / "gh")

    def step(self, trigger, env=None, **inputs):
        """A job that checks out and uses the action."""
        with_ = {name.replace("_", "-"): value for name, value in inputs.items()}
        steps = [{"uses": "actions/checkout@v7"}, {"id": "gate", "uses": ACTION, "with": with_, "env": env or {}}]
        return self.job(trigger, steps)

    def job(self, trigger, steps):
        jobs = {"gate": {"runs-on": "ubuntu-latest", "steps": steps}}
        return self.workflow(trigger, {"on": trigger.name, "jobs": jobs})

    def starter(self, trigger, name, secrets=None, *, read_only=False):
        """A starter workflow as it is shipped, with no permission but those that it asks for."""
        text = (ROOT / "templates/workflows" / name).read_text(encoding="utf-8")
        [job] = yaml.safe_load(text)["jobs"].values()
        self.hub.permissions = dict.fromkeys(job["permissions"], "read") if read_only else job["permissions"]
        return self.workflow(trigger, text, secrets)

    def workflow(self, trigger, workflow, secrets=None):
        text = workflow if isinstance(workflow, str) else yaml.safe_dump(workflow)
        work = Path(tempfile.mkdtemp(dir=self.folder))
        (work / "workflow.yml").write_text(text)
        (work / "event.json").write_text(json.dumps(trigger.payload))
        variables = self.project.github_variables(trigger) | {
            "SHA_REF": trigger.sha,
            "PIP_NO_INDEX": "1",
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_FIND_LINKS": " ".join(str(wheelhouse(lock)) for lock in self.locks),
            "STAND_IN_STORAGE": self.hub.storage_url.removeprefix("http://"),
            "STAND_IN_REPOSITORY": self.project.folder,
            "STAND_IN_CACHE": self.folder / "cache",
        }
        # In a file, so that the token is not in the command line of an ancestor of the agent.
        (work / "secrets").write_text(
            "".join(f"{k}={v}\n" for k, v in {"GITHUB_TOKEN": TOKEN, **(secrets or {})}.items())
        )
        command = [ACT, trigger.name, "-W", work / "workflow.yml", "-e", work / "event.json", "--json"]
        command += ["-P", "ubuntu-latest=-self-hosted", "--action-offline-mode", "--no-cache-server"]
        command += ["--container-daemon-socket", "-", "--secret-file", work / "secrets"]
        command += [word for name, value in variables.items() for word in ("--env", f"{name}={value}")]
        command += [word for mapping in self._local_actions(text) for word in ("--local-repository", mapping)]
        environment = {
            "PATH": f"{self._bin}:{SYSTEM_PATH}",
            "HOME": str(work),
            "ACT_DISABLE_VERSION_CHECK": "1",
            "DOCKER_HOST": f"unix://{work}/none",
        }
        code, log = self._run_isolated(list(map(str, command)), environment, work / "log")
        return self._read(code, log, trigger)

    def _local_actions(self, workflow):
        yield f"{ACTION}={self._action}"
        used = re.findall(r"uses: ([\w-]+/[\w-]+)[\w/-]*@(\w+)", workflow + (ROOT / "action.yml").read_text())
        for repository, ref in set(used):
            if f"{repository}@{ref}" != ACTION:
                yield f"{repository}@{ref}={HERE / STAND_INS.get(repository, 'nothing')}"

    def _run_isolated(self, command, environment, log):
        ours, theirs = socket.socketpair()
        ports = ",".join(str(server.server_address[1]) for server in self.servers)
        unshare = ["unshare", "-n" if os.geteuid() == 0 else "-rn"]
        with ours, theirs, log.open("wb") as output:
            process = subprocess.Popen(
                [*unshare, sys.executable, "-I", HERE / "isolate.py", str(theirs.fileno()), ports, *command],
                cwd=self.project.folder,
                env=environment,
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
            theirs.close()
            descriptors = socket.recv_fds(ours, 1, len(self.servers))[1]
        assert descriptors, f"no network namespace could be made: {log.read_text()}"
        listeners = {socket.socket(fileno=fd): server for fd, server in zip(descriptors, self.servers, strict=True)}
        deadline = threading.Timer(600, process.kill)
        deadline.start()
        while process.poll() is None:
            for listener in select.select(list(listeners), [], [], 0.02)[0]:
                listeners[listener].process_request(*listener.accept())
        deadline.cancel()
        for listener in listeners:
            listener.close()
        return process.returncode, log.read_text()

    def _read(self, code, log, trigger):
        self.lines = [json.loads(line) if line.startswith("{") else {"msg": line} for line in log.splitlines()]
        finished = Finished(code, run=trigger.run, log="\n".join(line["msg"].rstrip() for line in self.lines))
        for line in self.lines:
            if line.get("command") == "set-output":
                finished.outputs[line["name"]] = line["arg"]
            if line.get("command") == "summary":
                finished.summary += line["content"]
        print(finished.log)  # pytest shows it when the test fails
        return finished
