"""Serve translation over gRPC, and over LibreTranslate's and DeepL's HTTP APIs."""

import argparse
import asyncio
import logging
import re
import signal
import sys
from pathlib import Path

import platformdirs

from phrasewright.bundle import Bundle
from phrasewright.catalog import DEFAULT_MODEL, M2M_LANGUAGES, default_model
from phrasewright.cli.arguments import add_engine, add_model_bound, add_placeholders, address, positive
from phrasewright.cli.drafts import add_draft_arguments, draft_settings
from phrasewright.cli.environment import take_defaults_from_environment
from phrasewright.drafting.local_model import LocalModel, is_local_language_model
from phrasewright.engine.choice import default_precision
from phrasewright.errors import InputError
from phrasewright.language.codes import base_language, likely_source
from phrasewright.machine import usable_cores
from phrasewright.resolve import resolve_model

log = logging.getLogger("phrasewright")


def _count(text: str) -> int:
    return 0 if text == "0" else positive(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Each option can also come from the environment: --max-queue from PHRASEWRIGHT_MAX_QUEUE."
    place = {"type": address, "metavar": "HOST:PORT"}
    for flag, default, description in (
        ("--listen", "127.0.0.1:50051", "the address for gRPC (default: %(default)s)"),
        ("--http", None, "the HTTP APIs, a page to try them, and the routes of --metrics; with the same TLS as gRPC"),
        ("--metrics", None, "/metrics, /livez and /readyz, always in plain HTTP"),
    ):
        parser.add_argument(flag, default=default, help=description, **place)  # type: ignore[arg-type]
    parser.add_argument(
        "--model",
        action="append",
        metavar="[NAME=]NAME_OR_FOLDER",
        help=f"a model to serve; repeatable (default: {DEFAULT_MODEL})",
    )
    parser.add_argument(
        "--to",
        action="append",
        metavar="[FROM:]LANG",
        help="also serve the default model for this language; repeatable",
    )
    parser.add_argument(
        "--glossary",
        action="append",
        metavar="[NAME=]FILE",
        help="a glossary, or a folder of them; each is named after its file; repeatable",
    )
    parser.add_argument(
        "--default-glossary",
        action="append",
        metavar="[LANG=]NAME",
        help="a --glossary, for HTTP requests that name none; repeatable, by target language",
    )
    parser.add_argument(
        "--glossary-store",
        type=Path,
        metavar="FOLDER",
        help="the folder for glossaries that clients create (default: in your data folder)",
    )
    parser.add_argument(
        "--max-stored-glossaries",
        type=_count,
        default=1000,
        metavar="N",
        help="how many glossaries each team may store; 0 stores none (default: %(default)s)",
    )
    add_engine(parser)
    add_model_bound(parser)
    add_placeholders(parser)
    parser.add_argument(
        "--processes",
        type=positive,
        metavar="N",
        help="how many search processes run (default: one for each core, up to 4)",
    )
    parser.add_argument(
        "--threads",
        type=positive,
        default=1,
        metavar="N",
        help="how many batches each process runs at once (default: 1)",
    )
    parser.add_argument(
        "--max-queue", type=positive, default=4096, metavar="N", help="how many segments may wait (default: 4096)"
    )
    parser.add_argument(
        "--drain-seconds",
        type=positive,
        default=25,
        metavar="N",
        help="how long running calls get after SIGTERM (default: 25)",
    )
    parser.add_argument(
        "--max-connection-seconds",
        type=positive,
        metavar="N",
        help="ask gRPC clients to connect again after this long (default: never)",
    )
    parser.add_argument("--tls-cert", type=Path, metavar="FILE", help="the server's certificate chain, in PEM")
    parser.add_argument("--tls-key", type=Path, metavar="FILE", help="the key of that certificate")
    parser.add_argument("--tls-client-ca", type=Path, metavar="FILE", help="require client certificates from this CA")
    parser.add_argument("--token-file", type=Path, metavar="FILE", help="require a bearer token; one on each line")
    parser.add_argument(
        "--allow-unauthenticated",
        action="store_true",
        help="listen on other addresses than loopback, although no token or certificate is required",
    )
    parser.add_argument(
        "--allowed-host",
        action="append",
        metavar="NAME",
        help="a name that HTTP requests may call the server by, beside localhost; repeatable",
    )
    parser.add_argument(
        "--team-file",
        type=Path,
        metavar="FILE",
        help="a TOML file with the teams' shares, rate limits and certificates",
    )
    parser.add_argument(
        "--cors-origin", action="append", metavar="ORIGIN", help="a site whose pages may call the HTTP APIs; repeatable"
    )
    parser.add_argument(
        "--traces", action="store_true", help="send OpenTelemetry traces to OTEL_EXPORTER_OTLP_ENDPOINT"
    )
    add_draft_arguments(parser, has_an_end=False)
    take_defaults_from_environment(parser)


def run(arguments: argparse.Namespace) -> int:
    from phrasewright.service.callers.access import Access
    from phrasewright.service.callers.exposure import refuse_open_addresses
    from phrasewright.service.callers.tls import ServerTls
    from phrasewright.service.glossaries.named_glossaries import NamedGlossaries
    from phrasewright.service.glossaries.store import GlossaryStore
    from phrasewright.service.observing.logs import log_as_json
    from phrasewright.service.observing.tracing import Tracer, start_tracing
    from phrasewright.service.processes.messages import WorkerConfig
    from phrasewright.service.server import Service, ServiceConfig

    log_as_json()
    if sys.platform == "win32":
        raise InputError("serve runs on Linux and macOS; on Windows, use WSL or the container")
    signal.signal(signal.SIGHUP, signal.SIG_IGN)  # until there is something to reload
    tls = None
    if arguments.tls_cert or arguments.tls_key or arguments.tls_client_ca:
        if not (arguments.tls_cert and arguments.tls_key):
            raise InputError("TLS needs both --tls-cert and --tls-key")
        tls = ServerTls(arguments.tls_cert, arguments.tls_key, arguments.tls_client_ca)
    if not (arguments.token_file or arguments.tls_client_ca or arguments.allow_unauthenticated):
        refuse_open_addresses({"--listen": arguments.listen, "--http": arguments.http, "--metrics": arguments.metrics})
    tracer = start_tracing() if arguments.traces else Tracer()
    access = Access(arguments.token_file, arguments.team_file)
    drafts = draft_settings(arguments)
    named = [_split_name(each) for each in arguments.model or []]
    in_gguf = {name or Path(model).stem: model for name, model in named if is_local_language_model(model)}
    others = [(name, model) for name, model in named if not is_local_language_model(model)]
    has_no_bundle = arguments.draft_only or (in_gguf and not others and not arguments.to)
    bundles = {} if has_no_bundle else _bundles(arguments, others)
    languages = [pair for bundle in bundles.values() for pair in bundle.manifest.pairs]
    if has_no_bundle:
        # Any language is taken. These are the ones that are listed, and that glossaries are loaded for.
        languages = [(source or "en", to) for source, to in _pairs(arguments)] or [
            ("en", to) for to in M2M_LANGUAGES if to != "en"
        ]
    folder = arguments.glossary_store or platformdirs.user_data_path("phrasewright") / "glossaries"
    store = GlossaryStore(folder, arguments.max_stored_glossaries)
    if arguments.glossary_store and folder.is_file():
        raise InputError(f"--glossary-store: {folder} is not a folder")
    defaults = {base_language(to or ""): name for to, name in map(_split_name, arguments.default_glossary or [])}
    given = [(name, Path(place)) for name, place in map(_split_name, arguments.glossary or [])]
    glossaries = NamedGlossaries(given, likely_source(languages), sorted({target for _, target in languages}), defaults)
    glossaries.load()
    # Each is loaded once, here, and all search processes ask it. It ends with this process.
    local = {name: LocalModel(model, drafts.prompt) for name, model in in_gguf.items()}
    config = ServiceConfig(
        listen=arguments.listen,
        http=arguments.http,
        metrics=arguments.metrics,
        tls=tls,
        access=access,
        origins=[origin.rstrip("/").lower() for origin in arguments.cors_origin or []],
        host_names=arguments.allowed_host or [],
        tracer=tracer,
        bundles=bundles,
        glossaries=glossaries,
        worker=WorkerConfig(
            bundles={name: bundle.folder for name, bundle in bundles.items()},
            glossaries=glossaries.loaded,
            store=store,
            device=arguments.device,
            triton=arguments.triton,
            threads=arguments.threads,
            identifiers=not arguments.no_identifiers,
            patterns=arguments.pattern or [],
            megabytes=arguments.max_model_megabytes,
            drafts=drafts,
            local={name: (model.address, model.identity) for name, model in local.items()},
        ),
        processes=arguments.processes or min(usable_cores(), 4),
        queue_places=arguments.max_queue,
        drain_seconds=arguments.drain_seconds,
        max_connection_seconds=arguments.max_connection_seconds,
    )

    async def serve() -> None:
        await Service(config).run()

    asyncio.run(serve())
    return 0


def _split_name(text: str) -> tuple[str | None, str]:
    named = re.fullmatch(r"([\w.-]+)=(.+)", text)
    return (named[1], named[2]) if named else (None, text)


def _pairs(arguments: argparse.Namespace) -> list[tuple[str, str]]:
    return [pair.rpartition(":")[::2] for each in arguments.to or [] for pair in each.replace(",", " ").split()]


def _bundles(arguments: argparse.Namespace, named: list[tuple[str | None, str]]) -> dict[str, Bundle]:
    bundles: dict[str, Bundle] = {}
    defaults = dict.fromkeys(default_model(source, to) for source, to in _pairs(arguments))
    for name, model in [*named, *((None, each) for each in defaults)] or [(None, DEFAULT_MODEL)]:
        bundle = resolve_model(model, default_precision(arguments.device, arguments.triton))
        name = name or bundle.manifest.name
        if name in bundles:
            raise InputError(f"two models are named {name!r}; name one with --model NAME={model}")
        bundles[name] = bundle
    return bundles
