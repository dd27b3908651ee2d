"""Starts a real tritonserver, and `phrasewright serve`, on loopback. The service benchmark uses these too."""

import json
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import time
import urllib.error
import urllib.request
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import tritonclient.grpc
from prometheus_client.parser import text_string_to_metric_families
from tritonclient.utils import InferenceServerException

SITE = Path(sysconfig.get_paths()["purelib"])
TRITON = SITE / "pytriton" / "tritonserver"
BACKEND = Path(__file__).parents[1] / ".venv" / "triton" / "onnxruntime"


def wait_until(condition, seconds=90, pause=0.02):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(pause)
    return value


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{probe.getsockname()[1]}"


def kill_tree(process):
    if process.poll() is None:
        for member in [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()


def install_backends(folder):
    if not (BACKEND / "libtriton_onnxruntime.so").is_file():
        pytest.skip("left out: needs Triton's onnxruntime backend, which .ci/run builds")
    folder.mkdir(parents=True)
    (folder / "onnxruntime").symlink_to(BACKEND)


def triton_environment():
    return {
        "ORT_DISABLE_TELEMETRY": "1",
        "PATH": f"{Path(sys.executable).parent}:{TRITON / 'bin'}:{os.environ['PATH']}",
        "LD_LIBRARY_PATH": f"{SITE / 'nvidia_pytriton.libs'}:{sysconfig.get_config_var('LIBDIR')}",
    }


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"left out: needs {', '.join(missing)}, which .ci/run fetches")


def http_get(url):
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=20) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, ""


class Triton:
    def __init__(self, scratch, *repositories):
        self.address, self.repositories = free_address(), repositories
        self.backends, self.log = scratch / "backends", scratch / "triton.log"
        install_backends(self.backends)
        self.start()

    def start(self):
        command = [
            TRITON / "bin" / "tritonserver",
            *(f"--model-repository={repository}" for repository in self.repositories),
            f"--backend-directory={self.backends}",
            "--grpc-address=127.0.0.1",
            f"--grpc-port={self.address.rpartition(':')[2]}",
            *(f"--allow-{feature}=false" for feature in ("http", "metrics", "vertex-ai", "sagemaker")),
            "--disable-auto-complete-config",
        ]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, env=os.environ | triton_environment(), stdout=log, stderr=log)
        try:
            wait_until(self.is_ready)
        except BaseException:
            self.kill()
            raise

    def client(self):
        return tritonclient.grpc.InferenceServerClient(
            self.address, channel_args=[("grpc.use_local_subchannel_pool", 1)]
        )

    def is_ready(self):
        assert self.process.poll() is None, self.log.read_text()[-4000:]
        with self.client() as client, suppress(InferenceServerException):
            return client.is_server_ready()

    def steps(self, bundle):
        with self.client() as client:
            return (
                client.get_inference_statistics(f"{bundle.manifest.triton_prefix}-step").model_stats[0].inference_count
            )

    def kill(self):
        kill_tree(self.process)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.kill()


class Service:
    def __init__(self, scratch, *arguments, environment=None, ready=True):
        self.log = scratch / f"service-{time.monotonic_ns()}.log"
        command = [sys.executable, "-m", "phrasewright", "serve", "--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0"]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*command, *map(str, arguments)], env=os.environ | (environment or {}), stderr=log
            )
        try:
            self.addresses = wait_until(lambda: self.logged("listening", alive=True))[0]
            self.address = self.addresses["grpc"]
            if ready:
                wait_until(lambda: self.get("/readyz")[0] == 200)
        except BaseException:
            kill_tree(self.process)
            raise

    def logged(self, message, alive=False):
        assert not alive or self.process.poll() is None, self.log.read_text()
        records = [json.loads(line) for line in self.log.read_text().split("\n")[:-1] if line.startswith('{"')]
        return [record for record in records if record["message"] == message]

    def search_processes(self, count):
        wait_until(lambda: len(self.logged("search process is ready")) >= count)
        pids = [record["pid"] for record in self.logged("search process is ready")]
        return [psutil.Process(pid) for pid in pids if psutil.pid_exists(pid)]

    def get(self, path):
        return http_get(f"http://{self.addresses['metrics']}{path}")

    def metric(self, name, **labels):
        samples = [
            sample for family in text_string_to_metric_families(self.get("/metrics")[1]) for sample in family.samples
        ]
        return sum(s.value for s in samples if s.name == f"phrasewright_{name}" and labels.items() <= s.labels.items())

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        kill_tree(self.process)


needs_node = pytest.mark.skipif(
    "PHRASEWRIGHT_TEST_NODE_MODULES" not in os.environ, reason="left out: needs npm's packages, which .ci/run fetches"
)
