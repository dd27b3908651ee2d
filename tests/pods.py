"""Runs a rendered pod as local processes, in the kubelet's order. Only paths, hosts and ports are changed."""

import base64
import os
import re
import signal
import subprocess
from contextlib import suppress
from urllib.error import URLError

from huggingface_hub.constants import HF_HUB_CACHE

from servers import free_address, http_get, install_backends, kill_tree, triton_environment, wait_until

PORTS = ("50051", "9090", "8000", "8001", "8002", "8080")


class LocalPod:
    """`outside` has the folder of each claim and Secret, by its name."""

    def __init__(self, spec, folder, outside, config_maps=(), annotations=None, ports=None):
        self.spec, self.folder, self.annotations, self.running = spec, folder, annotations, {}
        self.ports = ports or {port: free_address().rpartition(":")[2] for port in PORTS}
        self.volumes = {volume["name"]: self._volume(volume, outside, config_maps) for volume in spec["volumes"]}
        # Stands for the hub's answer, so that the model is not downloaded a second time.
        (self.volumes["tmp"] / "hub").mkdir()
        (self.volumes["tmp"] / "hub" / "hub").symlink_to(HF_HUB_CACHE)
        install_backends(folder / "backends")

    def _volume(self, volume, outside, config_maps):
        if name := volume.get("persistentVolumeClaim", {}).get("claimName") or volume.get("secret", {}).get(
            "secretName"
        ):
            return outside[name]
        (folder := self.folder / volume["name"]).mkdir(parents=True)
        if "configMap" in volume:
            (files,) = (each for each in config_maps if each["metadata"]["name"] == volume["configMap"]["name"])
            (folder / "..data").mkdir()
            for name, content in files["binaryData"].items():
                (folder / "..data" / name).write_bytes(base64.b64decode(content))
                (folder / name).symlink_to(f"..data/{name}")
        return folder

    def _local(self, container, text):
        paths = {mount["mountPath"]: self.volumes[mount["name"]] for mount in container["volumeMounts"]}
        paths["/opt/tritonserver"] = self.folder
        text = re.sub(rf"(?<![\w/-])({'|'.join(paths)})(?![\w-])", lambda path: str(paths[path[1]]), text)
        text = re.sub(rf"(?<=[:=])({'|'.join(PORTS)})(?=/v2|$)", lambda port: self.ports[port[1]], text)
        return re.sub(r"[\w.-]+\.svc(?=:)", "localhost", text.replace("0.0.0.0", "127.0.0.1"))

    def _launch(self, container):
        own = {}
        for variable in container.get("env", ()):
            field = variable.get("valueFrom", {}).get("fieldRef", {}).get("fieldPath", "")
            own[variable["name"]] = self.annotations[field.split("'")[1]] if field else variable["value"]
        command = [
            re.sub(r"\$\$|\$\((\w+)\)", lambda match: own.get(match[1], match[0]) if match[1] else "$", text)
            for text in container["command"] + container["args"]
        ]
        environment = os.environ | triton_environment() | {k: self._local(container, v) for k, v in own.items()}
        with (self.folder / f"{container['name']}.log").open("w") as log:
            command = [self._local(container, text) for text in command]
            self.running[container["name"]] = subprocess.Popen(command, env=environment, stdout=log, stderr=log)

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def finish(self, name):
        assert self.running[name].wait(240) == 0, self.log(name)
        return self.log(name)

    def passes(self, container, kind):
        assert self.running[container["name"]].poll() is None, self.log(container["name"])[-3000:]
        if "exec" in (probe := container[kind]):
            command = [self._local(container, text) for text in probe["exec"]["command"]]
            return subprocess.run(command, capture_output=True).returncode == 0
        with suppress(URLError):
            return self.get(probe["httpGet"]["port"], probe["httpGet"]["path"])[0] == 200
        return False

    def containers(self):
        return [*(self.spec.get("initContainers") or ()), *self.spec["containers"]]

    def address(self, port_name):
        named = {port["name"]: port["containerPort"] for each in self.containers() for port in each.get("ports", ())}
        return f"localhost:{self.ports[str(named[port_name])]}"

    def get(self, port_name, path):
        return http_get(f"http://{self.address(port_name)}{path}")

    def start(self):
        for container in self.containers():
            self._launch(container)
            if "startupProbe" in container:
                wait_until(lambda: self.passes(container, "startupProbe"), pause=0.3)  # noqa: B023
            elif container not in self.spec["containers"]:
                self.finish(container["name"])
        return self

    def run_again(self, name):
        self._launch(next(container for container in self.containers() if container["name"] == name))
        return self.finish(name)

    def stop(self):
        """Containers first, then sidecars."""
        for name, process in reversed(self.running.items()):
            if process.poll() is None:
                process.send_signal(signal.SIGTERM)
                self.finish(name)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for process in self.running.values():
            kill_tree(process)
