"""Builds the image with no Docker engine, and runs the chart's service, test, Job and CronJob commands in it.

Run it as root: `python .ci/image.py`. It needs buildah, bubblewrap, helm and PyYAML. The model is baked in, and every
container runs as the chart's user, on a read-only file system, with no network but loopback.
"""

import argparse
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[1]
BASE = "docker.io/library/python:3.11-slim-bookworm"
BUILDAH = ["buildah", "--storage-driver", "vfs"]
CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"


def output_of(*command: object) -> str:
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def make_base(scratch: Path) -> None:
    """Debian's Python in place of the official image, where no registry can be reached."""
    folder = scratch / "base"
    packages = "python3,python3-venv,python3-dev,python-is-python3,ca-certificates"
    output_of("debootstrap", "--variant=minbase", f"--include={packages}", "bookworm", folder)
    (folder / "etc/pip.conf").write_text(f"[global]\ncert = {CERTIFICATES}\n")
    shutil.rmtree(folder / "var/cache/apt/archives")
    container = output_of(*BUILDAH, "from", "scratch")
    output_of(*BUILDAH, "add", container, folder, "/")
    output_of(*BUILDAH, "config", "--env", f"SSL_CERT_FILE={CERTIFICATES}", container)
    output_of(*BUILDAH, "commit", "--rm", container, BASE)


def build(pulls: bool) -> None:
    options = [
        "--isolation=chroot",
        f"--volume={CERTIFICATES}:{CERTIFICATES}:ro",
        "--build-arg=MODELS=phrasewright-software",
    ]
    subprocess.run(
        [*BUILDAH, "bud", *options, *([] if pulls else ["--pull-never"]), "--tag=phrasewright", ROOT], check=True
    )


def pod_of(kind: str, *settings: str) -> dict:
    chart = ROOT / "helm/phrasewright"
    text = output_of(
        "helm", "template", "image", chart, "-f", chart / "values-cpu.yaml", *(f"--set={each}" for each in settings)
    )
    spec = next(each for each in yaml.safe_load_all(text) if each and each["kind"] == kind)["spec"]
    spec = spec.get("jobTemplate", {}).get("spec", spec)
    return spec["template"]["spec"] if "template" in spec else spec


class Pod:
    def __init__(self, image: Path, environment: dict[str, str], spec: dict, folder: Path) -> None:
        self._image = image
        self._environment = environment
        self._user = spec["securityContext"]["runAsUser"]
        self.spec = spec
        self.volumes = {volume["name"]: folder / volume["name"] for volume in spec["volumes"]}
        for volume in self.volumes.values():
            volume.mkdir(parents=True)
            os.chown(volume, self._user, self._user)

    def command(self, container: dict) -> list[str]:
        own = {each["name"]: each.get("value", "0") for each in container["env"]}  # the only other is the shard
        words = [re.sub(r"\$\((\w+)\)", lambda name: own.get(name[1], name[0]), each) for each in container["args"]]
        words = [re.sub(r"0\.0\.0\.0|[\w.-]+\.svc", "127.0.0.1", each) for each in words]
        sandbox = ["bwrap", "--ro-bind", self._image, "/", "--dev", "/dev", "--proc", "/proc", "--clearenv"]
        sandbox += ["--perms", "1777", "--tmpfs", "/dev/shm"]
        for mount in container["volumeMounts"]:
            (self._image / mount["mountPath"].lstrip("/")).mkdir(exist_ok=True)
            sandbox += ["--bind", self.volumes[mount["name"]], mount["mountPath"]]
        for name, value in (self._environment | own).items():
            sandbox += ["--setenv", name, value]
        user = ["setpriv", f"--reuid={self._user}", f"--regid={self._user}", "--clear-groups", "--no-new-privs"]
        return [*map(str, sandbox), *user, *container["command"], *words]

    def run_all(self, containers: list[dict]) -> str:
        return "\n".join(output_of(*self.command(container)) for container in containers)


def require(is_true: object, claim: str) -> None:
    print(f"{'ok' if is_true else 'FAILED'}: {claim}")
    if not is_true:
        sys.exit(1)


def answers(path: str) -> bool:
    with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:9090{path}", timeout=5):
        return True
    return False


def try_service(server: Pod, test: Pod) -> None:
    server.run_all(server.spec["initContainers"])
    (container,) = server.spec["containers"]
    process = subprocess.Popen(server.command(container), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    try:
        for _ in range(120):
            if process.poll() is not None or answers(container["startupProbe"]["httpGet"]["path"]):
                break
            time.sleep(1)
        probes = [container[name]["httpGet"]["path"] for name in ("readinessProbe", "livenessProbe")]
        require(all(map(answers, probes)), "the service passes its probes")
        require("<b>" in test.run_all(test.spec["containers"]), "the chart's test translates")
    finally:
        with suppress(OSError):
            for child in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split():
                os.kill(int(child), signal.SIGTERM)  # the sandbox would not pass it on
        log = process.communicate(timeout=60)[0]
        print(log)
    require(process.returncode == 0, "it stops on SIGTERM")
    require("the native engine, with the compiled search" in log, "it runs the fast path")


def try_job(pod: Pod, kind: str) -> None:
    inputs = pod.volumes["work"] / "input"
    inputs.mkdir()
    (inputs / "en.json").write_text('{"close": "Close the {name} window"}')
    pod.run_all(pod.spec["initContainers"] + pod.spec["containers"])
    (written,) = (pod.volumes["work"] / "output").rglob("en.json")
    text = json.loads(written.read_text())["close"]
    require("{name}" in text and "Close" not in text, f"the {kind} translates: {text}")


def try_image(scratch: Path) -> None:
    settings = json.loads(output_of(*BUILDAH, "inspect", "--type=image", "phrasewright"))["OCIv1"]["config"]
    environment = dict(each.split("=", 1) for each in settings["Env"])
    container = output_of(*BUILDAH, "from", "--pull-never", "phrasewright")
    try:
        image = Path(output_of(*BUILDAH, "mount", container))
        print(f"Size: {output_of('du', '-sm', image).split()[0]} MB")

        def pod(kind: str, *settings: str) -> Pod:
            return Pod(image, environment, pod_of(kind, *settings), scratch / kind)

        try_service(pod("Deployment"), pod("Pod"))
        job = [
            "job.enabled=true",
            "job.to={de}",
            "job.shards=1",
            "job.parallelism=1",
            "job.volume.persistentVolumeClaim.claimName=texts",
        ]
        try_job(pod("Job", *job), "Job")
        try_job(pod("CronJob", *job, "job.schedule=@daily"), "CronJob")
    finally:
        output_of(*BUILDAH, "rm", container)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--debootstrap", action="store_true", help="make the base image from Debian's packages")
    parser.add_argument("--no-build", action="store_true", help="try the image that was built last")
    parser.add_argument("--is-offline", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        if arguments.is_offline:
            try_image(Path(name))
            return
        if arguments.debootstrap:
            make_base(Path(name))
    if not arguments.no_build:
        build(pulls=not arguments.debootstrap)
    offline = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", "--cap-add", "ALL"]
    sys.exit(subprocess.run([*offline, sys.executable, __file__, "--is-offline"], check=False).returncode)


if __name__ == "__main__":
    main()
