"""Helm, and a real Kubernetes API server on loopback. It has no nodes and no controllers."""

import json
import os
import secrets
import ssl
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx
import trustme
import yaml

from servers import free_address, kill_tree, wait_until

CHART = Path(__file__).parents[1] / "helm" / "phrasewright"
CPU = yaml.safe_load((CHART / "values-cpu.yaml").read_text())


def helm(*arguments, values=None, kubeconfig=os.devnull):
    command = ["helm", *map(str, arguments), *(["--values", "-"] if values is not None else [])]
    environment = os.environ | {"KUBECONFIG": str(kubeconfig)}
    return subprocess.run(command, input=json.dumps(values), env=environment, capture_output=True, text=True)


def rendered(values):
    """The objects, by kind."""
    done = helm("template", "mt", CHART, "--namespace", "l10n", "--kube-version", "1.30.0", values=values)
    assert done.returncode == 0, done.stderr
    by_kind = {}
    for document in filter(None, yaml.safe_load_all(done.stdout)):
        by_kind.setdefault(document["kind"], []).append(document)
    return by_kind


class Cluster:
    def __init__(self, folder):
        self.kubeconfig, self.processes, self.log = folder / "kubeconfig", [], folder / "servers.log"
        token, authority = secrets.token_hex(), trustme.CA(key_type=trustme.KeyType.RSA)
        authority.cert_pem.write_to_path(folder / "ca.crt")
        authority.private_key_pem.write_to_path(folder / "accounts.key")
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
        (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
        etcd, peer, address = (free_address() for _ in range(3))
        commands = [
            f"etcd --data-dir etcd --listen-client-urls http://{etcd} --advertise-client-urls http://{etcd} "
            f"--listen-peer-urls http://{peer} --initial-advertise-peer-urls http://{peer} "
            f"--initial-cluster default=http://{peer}",
            f"kube-apiserver --etcd-servers=http://{etcd} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 "
            f"--secure-port={address.rpartition(':')[2]} --endpoint-reconciler-type=none --authorization-mode=RBAC "
            "--tls-cert-file=server.pem --tls-private-key-file=server.pem --token-auth-file=tokens.csv "
            f"--service-account-issuer=https://{address} --service-account-key-file=accounts.key "
            "--service-account-signing-key-file=accounts.key --service-cluster-ip-range=10.0.0.0/24",
        ]
        server = {"server": f"https://{address}", "certificate-authority": str(folder / "ca.crt")}
        configuration = {
            "clusters": [{"name": "test", "cluster": server}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        self.kubeconfig.touch(0o600)
        self.kubeconfig.write_text(json.dumps(configuration))
        self.api = httpx.Client(
            base_url=server["server"],
            headers={"Authorization": f"Bearer {token}"},
            verify=ssl.create_default_context(cafile=folder / "ca.crt"),
            trust_env=False,
            timeout=60,
        )
        with self.log.open("w") as log:
            self.processes = [subprocess.Popen(each.split(), cwd=folder, stdout=log, stderr=log) for each in commands]

    def wait(self):
        def is_ready():
            assert all(process.poll() is None for process in self.processes), self.log.read_text()[-3000:]
            with suppress(httpx.TransportError):
                return self.api.get("/readyz").is_success

        wait_until(is_ready)

    def create(self, path, body, **parameters):
        response = self.api.post(path, json=body, params={"fieldValidation": "Strict", **parameters})
        assert response.is_success and "warning" not in response.headers, (response.text, response.headers)

    def define(self, group, kind):
        """A custom resource with no schema of its own."""
        plural = f"{kind.lower()}s"
        schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
        spec = {"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural}}
        spec["versions"] = [{"name": "v1", "served": True, "storage": True, "schema": schema}]
        path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
        self.create(path, {"metadata": {"name": f"{plural}.{group}"}, "spec": spec})
        wait_until(lambda: self.api.get(f"/apis/{group}/v1/{plural}").is_success)

    def helm(self, *arguments, values=None):
        return helm(*arguments, values=values, kubeconfig=self.kubeconfig)

    def close(self):
        self.api.close()
        for process in self.processes[::-1]:
            kill_tree(process)
