"""The service's log: one JSON object a line, on standard error."""

import logging
from datetime import UTC, datetime

import orjson

_log = logging.getLogger("firedamp")


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "event": record.getMessage().encode(errors="replace").decode(),
            **getattr(record, "details", {}),
        }
        if record.exc_info:
            line["traceback"] = ascii(self.formatException(record.exc_info))
        return orjson.dumps(line).decode()


LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": JsonLines}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "loggers": {
        name: {"handlers": ["stderr"], "level": "INFO", "propagate": False}
        for name in ("firedamp", "uvicorn")
    },
}


def ensure_logging() -> None:
    """For an app that another server started, unless that one has set up logging itself."""
    if not _log.hasHandlers():
        handler = logging.StreamHandler()
        handler.setFormatter(JsonLines())
        _log.addHandler(handler)
        _log.setLevel(logging.INFO)


def log_request(details: dict[str, object]) -> None:
    """As `log.info`, without its search of the stack for a caller, which is half its cost."""
    if _log.isEnabledFor(logging.INFO):
        record = logging.LogRecord(_log.name, logging.INFO, "", 0, "request", None, None)
        record.details = details
        _log.handle(record)
