"""The Helm chart, on a real API server."""

import itertools
import subprocess

import pytest
import yaml

from cluster import CHART, CPU, Cluster, helm, rendered
from phrasewright.service.callers.teams import read_teams
from servers import needs

CLAIM = {"persistentVolumeClaim": {"claimName": "shared"}}
JOB = {"enabled": True, "volume": CLAIM, "to": ["de", "fr"]}
DRAFTS = {"url": "http://vllm:8000/v1", "model": "a/b", "keySecret": "drafts", "only": True}
EVERYTHING = {
    "fullnameOverride": "a-very-long-name-" * 4 + "end",
    "image": {"repository": "registry.example/mt/phrasewright", "tag": 20261225},
    "imagePullSecrets": [{"name": "registry"}],
    "models": [{"name": "hub", "hub": "google-t5/t5-base"}, {"name": "own", "checkpoint": "runs/a: $(b)"}],
    "modelVolume": {"source": CLAIM},
    "export": {"hubTokenSecret": "hub"},
    "glossaries": {"files": {"house.csv": 'door,Pforte\n"{{ a }}: b",c'}},
    "decoder": {"patterns": [r"\$\(\w+\) #x"], "identifiers": False},
    "extraEnv": [{"name": "HTTPS_PROXY", "value": "http://proxy.example:3128"}],
    "server": {"maxQueue": 2_000_000, "maxSurge": 0, "maxUnavailable": "25%", "listenHost": "[::]"},
    "service": {"type": "NodePort", "port": 443},
    "http": {"enabled": True, "glossary": "de=house, fr=house", "ingress": {"host": "mt.example", "tlsSecret": "a"}},
    "glossaryStore": {"volume": CLAIM},
    "tls": {"secret": "tls", "clientCaSecret": "clients"},
    "tokens": {"secret": "tokens"},
    "autoscaling": {"enabled": True, "queueDepth": 200},
    "networkPolicy": {"enabled": True},
    "monitoring": {"serviceMonitor": True, "alerts": True, "dashboard": True, "labels": {"release": "prometheus"}},
    "job": JOB | {"model": "own", "glossary": "house.csv"},
    "test": {"clientCertificateSecret": "client"},
    "podLabels": {"team": "l10n"},
    "podAnnotations": {"note": "a: b"},
    "nodeSelector": {"pool": "gpu"},
}
VARIANTS = {
    "default": {},
    "cpu": CPU,
    "embedded-gpu": {"engine": "embedded"},
    "offline": {
        "models": [{"name": "own", "bundle": "bundles/own"}],
        "modelVolume": {"source": CLAIM},
        "glossaries": {"volume": CLAIM, "subPath": "terms"},
        "networkPolicy": {"enabled": True},
    },
    "drafts": CPU
    | {"drafts": DRAFTS, "job": JOB, "teams": {"web": {"drafts": True}}, "networkPolicy": {"enabled": True}},
    "job-alone": CPU | {"server": {"enabled": False}, "job": JOB},
    "nightly": {
        "job": JOB | {"schedule": "@daily", "timeZone": "Europe/Berlin", "processes": 1, "nodeSelector": {"pool": "a"}},
        "serviceAccount": {"name": "own", "annotations": {"role": "reader"}},
        "teams": {"web.app": {"share": 2, "characters_per_minute": 6000000, "certificates": ["web"]}},
        "extraVolumes": [{"name": "extra", "emptyDir": {}}],
        "extraVolumeMounts": [{"name": "extra", "mountPath": "/extra"}],
    },
    "everything": EVERYTHING,
}
NAMESPACED = {
    "/apis/apps/v1": ["deployments"],
    "/apis/batch/v1": ["jobs", "cronjobs"],
    "/api/v1": ["services", "configmaps", "serviceaccounts"],
    "/apis/policy/v1": ["poddisruptionbudgets"],
    "/apis/autoscaling/v2": ["horizontalpodautoscalers"],
    "/apis/networking.k8s.io/v1": ["networkpolicies", "ingresses"],
    "/apis/monitoring.coreos.com/v1": ["servicemonitors", "prometheusrules"],
}
needs_cluster = needs("helm", "etcd", "kube-apiserver")
numbers = itertools.count()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    try:
        cluster.wait()
        for kind in ("ServiceMonitor", "PrometheusRule"):
            cluster.define("monitoring.coreos.com", kind)
        yield cluster
    finally:
        cluster.close()


class Release:
    def __init__(self, cluster):
        self.cluster, self.namespace = cluster, f"restricted-{next(numbers)}"
        labels = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}
        cluster.create("/api/v1/namespaces", {"metadata": {"name": self.namespace, "labels": labels}})

    def helm(self, *arguments, values=None):
        done = self.cluster.helm(*arguments, "--namespace", self.namespace, values=values)
        assert (done.returncode, done.stderr) == (0, ""), done.stderr
        return done.stdout

    def apply(self, values):
        return self.helm("upgrade", "--install", "mt", CHART, values=values)

    def objects(self):
        paths = {kind: f"{api}/namespaces/{self.namespace}/{kind}" for api, all in NAMESPACED.items() for kind in all}
        listed = {kind: self.cluster.api.get(path).json()["items"] for kind, path in paths.items()}
        return {kind: items for kind, items in listed.items() if items}

    def templates(self):
        objects = self.objects()
        owners = [each for kind in ("deployments", "jobs") for each in objects.get(kind, ())]
        owners += [each["spec"]["jobTemplate"] for each in objects.get("cronjobs", ())]
        return [each["spec"]["template"] for each in owners]


@needs_cluster
@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_installs_upgrades_and_uninstalls_without_a_warning(cluster, name):
    release, values = Release(cluster), VARIANTS[name]
    release.apply(values)
    first = release.templates()
    assert first[0]["spec"]["containers"][0]["image"].endswith((":0.1.0", ":20261225"))
    hooks = list(filter(None, yaml.safe_load_all(release.helm("get", "hooks", "mt"))))
    # Only a pod is held to the enforced level, and no controller makes any here.
    for pod in first + hooks:
        body = {"metadata": {"name": "probe"}, "spec": pod["spec"]}
        cluster.create(f"/api/v1/namespaces/{release.namespace}/pods", body, dryRun="All")
        containers = pod["spec"]["containers"] + pod["spec"].get("initContainers", [])
        assert all(each["securityContext"]["readOnlyRootFilesystem"] for each in containers)
        gpus = [each["name"] for each in containers if "nvidia.com/gpu" in each["resources"]["limits"]]
        assert len(gpus) == (pod in first and values.get("device") != "cpu")

    release.apply(values | {"image": {"tag": "next"}})
    assert [pod["spec"]["containers"][0]["image"] for pod in release.templates()] == ["phrasewright:next"] * len(first)
    if name == "default":
        release.helm("rollback", "mt")
        assert release.templates() == first
    release.helm("uninstall", "mt")
    assert release.objects() == {}


@needs_cluster
def test_the_namespace_does_warn_of_a_pod_that_is_not_restricted(cluster):
    values = {"securityContext": {"allowPrivilegeEscalation": True}}
    done = cluster.helm("install", "mt", CHART, "--namespace", Release(cluster).namespace, values=values)
    assert "would violate PodSecurity" in done.stderr


@needs_cluster
def test_pods_roll_when_their_content_changes_and_only_then(cluster):
    release, seen = Release(cluster), []
    base = f"/api/v1/namespaces/{release.namespace}"
    terms = {"metadata": {"name": "terms"}, "data": {"house.csv": "door,Tür"}}
    tokens = {"metadata": {"name": "tokens"}, "stringData": {"tokens": "old"}}
    cluster.create(f"{base}/configmaps", terms)
    cluster.create(f"{base}/secrets", tokens)

    def rolls(**values):
        release.apply({"glossaries": {"configMap": "terms"}, "tokens": {"secret": "tokens"}} | values)
        seen.append(release.templates())
        return seen[-1] not in seen[:-1]

    assert rolls() and not rolls(server={"replicas": 3})
    cluster.api.put(f"{base}/configmaps/terms", json=terms | {"data": {"house.csv": "door,Pforte"}}).raise_for_status()
    assert rolls()
    cluster.api.put(f"{base}/secrets/tokens", json=tokens | {"stringData": {"tokens": "new"}}).raise_for_status()
    assert rolls()
    assert rolls(modelVolume={"revision": "2"})
    assert rolls(glossaries={"files": {"a.csv": "a,b"}}) and rolls(glossaries={"files": {"a.csv": "a,c"}})


@needs_cluster
def test_a_job_has_its_own_size_and_only_its_own_glossary_replaces_it(cluster, tmp_path):
    release = Release(cluster)

    def job_name(**files):
        release.apply(
            VARIANTS["nightly"] | {"glossaries": {"files": files}, "job": JOB | {"glossary": "a.csv", "processes": 1}}
        )
        return release.objects()["jobs"][0]["metadata"]["name"]

    first = job_name(**{"a.csv": "a,b"})
    assert job_name(**{"a.csv": "a,b", "other.csv": "c,d"}) == first != job_name(**{"a.csv": "a,c"})
    memory = [pod["spec"]["containers"][0]["resources"]["requests"]["memory"] for pod in release.templates()]
    assert memory == ["2Gi", "896Mi"]
    (teams,) = (each["data"]["teams.toml"] for each in release.objects()["configmaps"] if "data" in each)
    (tmp_path / "teams.toml").write_text(teams)
    assert read_teams(tmp_path / "teams.toml")["web.app"].characters_per_minute == 6_000_000


@needs("helm")
@pytest.mark.parametrize(
    ("values", "key"),
    [
        ({"engine": "trition"}, "/engine"),
        ({"server": {"replica": 2}}, "replica"),
        ({"service": {"port": 70000}}, "/service/port"),
        ({"decoder": {"resources": {"limits": {"memory": "4GB"}}}}, "/decoder/resources/limits/memory"),
        ({"models": []}, "/models"),
        ({"models": [{"name": "a"}]}, "models[0]"),
        ({"models": [{"name": "a", "bundle": "../a"}]}, "/models/0/bundle"),
        ({"models": [{"name": "a", "bundle": "a"}]}, "modelVolume.source"),
        ({"models": [{"name": "a", "hub": "a"}] * 2}, "models[1].name"),
        ({"precision": "int8"}, "precision"),
        ({"glossaries": {"files": {"a.csv": ""}, "configMap": "b"}}, "glossaries.configMap"),
        ({"glossaries": {"volume": {"claimName": "a"}}}, "/glossaries/volume"),
        ({"tls": {"clientCaSecret": "a"}}, "tls.secret"),
        ({"autoscaling": {"enabled": True, "minReplicas": 9}}, "autoscaling.minReplicas"),
        ({"glossaryStore": {"volume": {"emptyDir": {}}}}, "glossaryStore.volume"),
        ({"http": {"enabled": True, "glossary": "house"}}, "http.glossary"),
        ({"server": {"maxSurge": 0}}, "server.maxSurge"),
        ({"job": {"enabled": True, "to": ["de"]}}, "job.volume"),
        ({"job": JOB | {"to": "de"}}, "/job/to"),
        ({"job": JOB | {"model": "other"}}, "job.model"),
        ({"http": {"enabled": True, "ingress": {"host": "mt.example"}}}, "allowUnauthenticated"),
        ({"service": {"type": "LoadBalancer"}}, "allowUnauthenticated"),
    ],
)
def test_a_wrong_value_is_named(values, key):
    done = helm("template", CHART, values=values)
    assert done.returncode and key in done.stderr, done.stderr


@needs("helm")
def test_the_server_is_open_only_where_that_is_meant():
    def is_open(values):
        [decoder] = rendered(values)["Deployment"][0]["spec"]["template"]["spec"]["containers"]
        return "--allow-unauthenticated" in decoder["args"]

    ingress = {"http": {"enabled": True, "ingress": {"host": "mt.example"}}}
    assert is_open({}) and is_open(ingress | {"allowUnauthenticated": True})
    assert not is_open(ingress | {"tokens": {"secret": "tokens"}})


@needs("helm")
def test_of_triton_only_the_metrics_can_be_reached():
    objects = rendered({})
    triton = objects["Deployment"][0]["spec"]["template"]["spec"]["initContainers"][-1]
    assert {"--grpc-address=127.0.0.1", "--http-address=127.0.0.1"} <= set(triton["args"])
    assert triton["restartPolicy"] == "Always"
    targets = {port["targetPort"] for service in objects["Service"] for port in service["spec"]["ports"]}
    assert targets == {"grpc", "metrics", 8002}


@needs("docker-compose")
def test_the_compose_file_is_valid_and_publishes_only_the_decoder():
    done = subprocess.run(["docker-compose", "config"], cwd=CHART.parents[1], capture_output=True, check=True)
    services = yaml.safe_load(done.stdout)["services"]
    published = {(name, port["host_ip"]) for name, service in services.items() for port in service.get("ports", ())}
    assert published == {("decoder", "127.0.0.1")}
