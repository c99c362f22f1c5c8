"""Writing a file so that a crash or a full disk leaves the old one whole."""

import errno
import os
import secrets
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from itertools import takewhile
from pathlib import Path

from firedamp_models.messages import FiredampError

STANDARD_ERROR = 2
# Some network shares cannot sync a folder, and nobody can sync one that they may not read.
_CANNOT_SYNC = (errno.EINVAL, errno.ENOTSUP, errno.EACCES)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """The system's own error names no file for a failed write, or names a draft."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error


def write_durably(path: Path, content: bytes, like: Path | None = None) -> None:
    """A new file. Before it holds anything, it gets the permissions of the file it is `like`."""
    mode = 0o600 if like else 0o666
    with naming(path), open(path, "xb", opener=lambda p, flags: os.open(p, flags, mode)) as file:
        if like:
            _copy_permissions(like, path)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _copy_permissions(old: Path, new: Path) -> None:
    status = old.stat()
    if os.name != "nt":
        for owner in (-1, status.st_uid):  # only root may give a file away
            with suppress(OSError):
                os.chown(new, owner, status.st_gid)
    with suppress(PermissionError):  # a FAT disk has no permissions to set
        shutil.copystat(old, new)  # with its access control list
        os.utime(new)
        if new.stat().st_gid != status.st_gid:  # another group gets no more than anyone does
            new.chmod(status.st_mode & 0o707 | (status.st_mode & 0o007) << 3)


def sync_folder(folder: Path) -> None:
    """A new or changed name is only safe on disk once its folder is. Windows has no such call."""
    if os.name == "nt":
        return
    try:
        with naming(folder):
            handle = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(handle)
            finally:
                os.close(handle)
    except OSError as error:
        if error.errno not in _CANNOT_SYNC:
            raise


def make_folder(folder: Path) -> None:
    """With its parents, each safe on disk."""
    missing = list(takewhile(lambda path: not path.exists(), [folder, *folder.parents]))
    folder.mkdir(parents=True, exist_ok=True)
    for made in missing:
        sync_folder(made.parent)


def rename_durably(old: Path, new: Path) -> None:
    """Within one folder."""
    old.replace(new)
    sync_folder(new.parent)


def replace_file(path: Path, content: bytes) -> None:
    """In one step, through any symbolic link, and keeping the permissions."""
    with naming(path):
        if _is_stream(path):
            path.write_bytes(content)
            return
        target = path.resolve()
        draft = target.with_name(f".draft-{secrets.token_hex(6)}")
        try:
            write_durably(draft, content, like=target if target.exists() else None)
            rename_durably(draft, target)
        finally:
            draft.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    """By trying, as permissions do not tell of a read-only disk."""
    with naming(path):
        if not _is_stream(path):  # to open a pipe and close it would end its reader's input
            tempfile.TemporaryFile(dir=path.resolve().parent).close()
            if os.name == "nt" and path.exists():  # where Excel locks what it has open
                path.open("ab").close()
        if path.exists() and not os.access(path, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))


def _is_stream(path: Path) -> bool:
    """A pipe or a device, which can be written to but must not be replaced."""
    try:
        return not stat.S_ISREG(path.stat().st_mode)
    except FileNotFoundError:
        return False


def open_audit_log(path: Path) -> FileIO:
    """For appending, and never waiting. A pipe or a device cannot say that a line was kept, and
    in the file that takes standard error the service's own log may write over it."""
    no_waiting = getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_NOCTTY", 0)
    file = FileIO(path, "a+", opener=lambda name, flags: os.open(name, flags | no_waiting, 0o666))
    status = os.fstat(file.fileno())
    if not stat.S_ISREG(status.st_mode) or _is_standard_error(status):
        file.close()
        raise FiredampError("audit_not_a_file", path=str(path))
    return file


def _is_standard_error(status: os.stat_result) -> bool:
    try:
        return os.path.samestat(status, os.fstat(STANDARD_ERROR))
    except OSError:  # there is none
        return False
