"""The child process that serves one GGUF file. It reads its order, prints where it listens, and ends with its input."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

_TOKENS_FOR_A_SLOT = 2048


def main() -> None:
    order = json.loads(sys.stdin.readline())
    # llama.cpp prints to standard output too, so the parent's pipe gets a descriptor of its own.
    to_parent = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    # Windows lacks such sockets for our client. There it listens on loopback, and requires the key.
    host = "127.0.0.1" if sys.platform == "win32" else str(Path(order["folder"], "llama.sock"))
    program = os.environ.get("PHRASEWRIGHT_LLAMA_SERVER")
    place, stop = _start_program(program, order, host) if program else _start_library(order, host)
    try:
        print(place, file=to_parent, flush=True)
        sys.stdin.read()
    finally:
        stop()
        shutil.rmtree(order["folder"], ignore_errors=True)
        os._exit(0)


def _start_library(order: dict[str, Any], host: str) -> tuple[str, Callable[[], object]]:
    import xllamacpp

    settings = xllamacpp.CommonParams()
    settings.model.path = order["model"]
    settings.hostnames = [host]
    settings.port = 0
    settings.api_keys = [order["key"]]
    settings.n_parallel = order["slots"]
    settings.n_ctx = order["slots"] * _TOKENS_FOR_A_SLOT
    settings.kv_unified = True
    settings.cache_ram_mib = 0  # our prompts are short, and each slot keeps the prefix that they share
    settings.cpuparams.n_threads = settings.cpuparams_batch.n_threads = order["threads"]
    settings.enable_reasoning = 0
    settings.ui = False
    if order["chat_template"]:
        settings.chat_template = order["chat_template"]
        settings.use_jinja = False
    server = xllamacpp.Server(settings)
    # The function holds the server, which would stop with its last reference.
    return (host if host.endswith(".sock") else server.listening_address), lambda: server


def _start_program(program: str, order: dict[str, Any], host: str) -> tuple[str, Callable[[], object]]:
    """A llama-server that was built for this machine may be faster than the wheel."""
    if not host.endswith(".sock"):
        sys.exit("error: PHRASEWRIGHT_LLAMA_SERVER is for Linux and macOS; start the server, and give --draft-url")
    options = {"--model": order["model"], "--host": host, "--parallel": order["slots"], "--threads": order["threads"]}
    options |= {"--ctx-size": order["slots"] * _TOKENS_FOR_A_SLOT, "--cache-ram": 0, "--reasoning-budget": 0}
    command = [program, *(str(part) for option in options.items() for part in option), "--kv-unified", "--no-webui"]
    if order["chat_template"]:
        command += ["--no-jinja", "--chat-template", order["chat_template"]]
    server = subprocess.Popen(command, stdin=subprocess.DEVNULL, env=os.environ | {"LLAMA_API_KEY": order["key"]})
    while not Path(host).exists():
        if server.poll() is not None:
            sys.exit(f"error: {program} ended with status {server.returncode}")
        time.sleep(0.05)
    return host, server.kill


if __name__ == "__main__":
    main()
