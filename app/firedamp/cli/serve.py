"""`serve`."""

import os
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Option

from firedamp.cli import options as o
from firedamp.files import open_audit_log
from firedamp.record import clock
from firedamp.record.keys import digest_of, new_key
from firedamp.record.location import Location
from firedamp.store.registry import ModelRegistry
from firedamp.store.versions import DEFAULT_NAME, Store
from firedamp_models.messages import FiredampError, Language, Message

GRACE_SECONDS = 30


def serve(
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535)] = 8000,
    workers: Annotated[int, Option(min=1)] = 1,
    no_auth: Annotated[
        bool, Option("--no-auth", help="Without a key, serve trained models to anyone.")
    ] = False,
    audit_log: Annotated[
        Path | None,
        Option(envvar="FIREDAMP_AUDIT_LOG", help="Append every answered prediction to this file."),
    ] = None,
    root_path: Annotated[
        str, Option(envvar="FIREDAMP_ROOT_PATH", help="The path under which a proxy publishes it.")
    ] = "",
    models: o.Models = None,
    record: o.RecordPlace = None,
    lang: o.Lang = "en",
) -> None:
    """Serve the API and the web page. FIREDAMP_API_KEY sets the key."""
    import uvicorn
    from pydantic import ValidationError

    from firedamp.logs import LOGGING
    from firedamp.settings import Settings

    # What no worker could start with is refused here, in one message.
    try:
        Settings()
    except ValidationError as error:
        raise FiredampError("bad_setting", name=str(error.errors()[0]["loc"][0]).upper()) from error
    registry = ModelRegistry(Store(models))
    registry.store.require()
    registry.limits(DEFAULT_NAME)
    Location(record), clock.zone()
    if audit_log:
        open_audit_log(audit_log).close()

    # Workers are new processes, so settings reach them through the environment.
    settings: dict[str, object] = {"MODELS": models, "NO_AUTH": no_auth, "AUDIT_LOG": audit_log}
    settings["ROOT_PATH"] = root_path.strip("/") and f"/{root_path.strip('/')}"
    settings |= {"RECORD": record, "WORKERS": workers}
    settings["TERMINAL_KEY_DIGEST"] = _offer_a_key(host, port, lang)
    os.environ.update({f"FIREDAMP_{key}": str(value) for key, value in settings.items() if value})
    with ExitStack() as stack:
        if workers > 1:
            metrics = tempfile.TemporaryDirectory(prefix="firedamp-", ignore_cleanup_errors=True)
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = stack.enter_context(metrics)
        try:
            uvicorn.run(
                "firedamp.api.app:create_worker",
                factory=True,
                host=host,
                port=port,
                workers=workers,
                ws="none",
                log_config=LOGGING,
                access_log=False,
                proxy_headers=False,
                server_header=False,
                timeout_graceful_shutdown=GRACE_SECONDS,
            )
        except SystemExit as stop:
            if stop.code:
                raise FiredampError("cannot_serve", host=host, port=port) from stop


def _offer_a_key(host: str, port: int, language: Language) -> str | None:
    """Only ever to a terminal. After the #, a browser sends it to no server and no proxy."""
    if not (terminal := next((s for s in (sys.stdout, sys.stderr) if s and s.isatty()), None)):
        return None
    key, host = new_key(), {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    link = f"http://{f'[{host}]' if ':' in host else host}:{port}/#key={key}"
    print(Message("terminal_key").text(language), link, sep="\n", file=terminal, flush=True)
    return digest_of(key.encode())
