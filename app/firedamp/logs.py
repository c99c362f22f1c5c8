"""The service's log: one JSON object a line, on standard error."""

import logging
from datetime import UTC, datetime

import orjson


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
    log = logging.getLogger("firedamp")
    if not log.hasHandlers():
        handler = logging.StreamHandler()
        handler.setFormatter(JsonLines())
        log.addHandler(handler)
        log.setLevel(logging.INFO)
