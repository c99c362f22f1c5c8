"""Writing a file so that a crash or a full disk leaves the old one whole."""

import os
import secrets
import tempfile
from pathlib import Path


def write_durably(path: Path, content: bytes) -> None:
    with path.open("xb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    """A new file's name is only safe on disk once its folder is. Windows has no such call."""
    if os.name != "nt":
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def replace_file(path: Path, content: bytes) -> None:
    draft = path.with_name(f".draft-{secrets.token_hex(6)}")
    try:
        write_durably(draft, content)
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    """By trying, as permissions do not tell of a read-only disk."""
    try:
        tempfile.TemporaryFile(dir=path.parent).close()
        if os.name == "nt" and path.exists():  # where Excel locks what it has open
            path.open("ab").close()
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
