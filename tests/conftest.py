import logging
import os

import pytest
from hypothesis import HealthCheck, settings

from endpoints import running_endpoint  # noqa: F401 (the fixture `endpoint`)
from phrasewright import Translator
from phrasewright.bundle import Bundle
from phrasewright.catalog import DEFAULT_MODEL
from phrasewright.resolve import resolve_model
from phrasewright_export.export import export_bundle
from syncing import shouting_project  # noqa: F401 (the fixture `sent`)
from tiny import write_checkpoint

QUICK_FOLDERS = ("evaluation", "files", "jobs", "language", "quality", "search", "text")
NOT_QUICK = {"default_bundle", "tiny_checkpoint", "with_judge", "endpoint"}

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--fuzz", type=int, default=100, help="how many inputs each fuzz test tries")
    parser.addoption("--quick", action="store_true", help="run only what needs no model, server or browser")


def pytest_ignore_collect(collection_path, config):
    """Importing the other folders' tests would load torch and Triton's client."""
    parts = collection_path.relative_to(config.rootpath).parts
    if config.getoption("quick") and len(parts) > 1 and (parts[1] not in QUICK_FOLDERS or "browser" in parts[-1]):
        return True
    return None


def pytest_collection_modifyitems(config, items):
    if config.getoption("quick"):
        items[:] = [item for item in items if NOT_QUICK.isdisjoint(item.fixturenames)]


def pytest_make_parametrize_id(val, argname):
    """Parallel workers must name each test alike, and an archive's bytes hold the time at which it was made."""
    return argname if isinstance(val, bytes) else None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and os.environ.get("CI") and not item.get_closest_marker("gpu"):
        report.outcome, report.longrepr = "failed", f"no test may be skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Bundles are built by the code under test, never taken from the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PHRASEWRIGHT_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setattr("phrasewright.catalog.can_run_gguf", lambda: False)  # or a default would be a large download
        patch.setenv("PHRASEWRIGHT_NO_JUDGE", "1")  # the fixture `with_judge` turns it on
        patch.setenv("PHRASEWRIGHT_GLOSSARY_STORE", str(tmp_path_factory.mktemp("store")))
        yield


@pytest.fixture(autouse=True)
def restored_logging():
    """A command that a test runs in this process takes over the logger."""
    yield
    log = logging.getLogger("phrasewright")
    log.handlers, log.propagate = [], True


@pytest.fixture(scope="session")
def tiny_checkpoint(tmp_path_factory):
    return write_checkpoint(tmp_path_factory.mktemp("checkpoints") / "tiny")


@pytest.fixture(scope="session")
def tiny_bundle(tiny_checkpoint, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundles") / "tiny"
    export_bundle(str(tiny_checkpoint), folder, "float32")
    return Bundle.open(folder)


@pytest.fixture(scope="session")
def default_bundle(private_cache):
    return resolve_model(DEFAULT_MODEL)


@pytest.fixture
def with_judge(private_cache, monkeypatch):
    monkeypatch.delenv("PHRASEWRIGHT_NO_JUDGE")


@pytest.fixture(scope="session")
def translator(default_bundle):
    with Translator(default_bundle.folder) as translator:
        yield translator
