"""What the commands say: messages on standard error, results on standard output."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

import orjson

from firedamp.files import check_writable, replace_file
from firedamp_models.messages import FiredampError, Language, Message


class Console:
    language: Language = "en"

    def say(self, *messages: Message) -> None:
        for message in messages:
            print(message.text(self.language), file=sys.stderr)

    def warn(self, *messages: Message) -> None:
        self.say(*(Message("warning", code=message.code, text=message) for message in messages))

    def refuse(self, message: Message, code: int = 2) -> NoReturn:
        self.say(Message("refused", cause=message))
        sys.exit(code)

    def emit(self, content: bytes, output: Path | None = None) -> None:
        """Bytes, so that the result is UTF-8 whatever the console's code page."""
        if output:
            has_hard_links = output.is_file() and output.stat().st_nlink > 1
            replace_file(output, content)
            self.say(Message("written", path=str(output)))
            if has_hard_links:  # no atomic write can reach them
                self.warn(Message("other_hard_links", path=str(output)))
            return
        if sys.stdout is None:
            raise FiredampError("output_closed")
        try:
            rest = memoryview(content)
            while rest:  # unbuffered output may take only a part, and say no more
                rest = rest[sys.stdout.buffer.write(rest) :]
            sys.stdout.buffer.flush()
        except OSError as error:
            # Or Python would try what is left again as it exits, and change the exit code.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if isinstance(error, BrokenPipeError):  # which Typer would turn into exit 1
                raise FiredampError("output_closed") from error
            raise FiredampError("output_failed", cause=error.strerror) from error

    def emit_lines(self, lines: list[str]) -> None:
        self.emit("".join(f"{line}\n" for line in lines).encode(sys.stdout.encoding, "replace"))

    def emit_json(self, value: object) -> None:
        self.emit(
            orjson.dumps(
                value,
                option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE,
            )
        )

    @contextmanager
    def progress(self, title: Message) -> Iterator[Callable[[int, int], None]]:
        from rich.console import Console as Terminal
        from rich.progress import Progress

        terminal = Terminal(stderr=True)
        self.say(title)
        with Progress(console=terminal, transient=True, disable=not terminal.is_terminal) as bar:
            task = bar.add_task("", total=None)

            def report(done: int, total: int) -> None:
                bar.update(task, completed=done, total=total)
                if not terminal.is_terminal and 4 * done // total > 4 * (done - 1) // total >= 0:
                    self.say(Message("progress", done=done, total=total))

            yield report


def check_output(output: Path | None, inputs: Iterable[Path], *suffixes: str) -> str:
    """Before any work is done. Returns the kind of file."""
    if output is None:
        return ""
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise FiredampError("overwrites_input", path=str(output))
    if output.suffix.lower() not in suffixes:
        raise FiredampError("bad_suffix", path=str(output), suffixes=suffixes)
    if not output.parent.is_dir():
        raise FiredampError("no_folder", path=str(output.parent))
    if output.is_dir():
        raise FiredampError("is_a_folder", path=str(output))
    check_writable(output)
    return kind_of(output)


def kind_of(output: Path) -> str:
    return output.suffix.lower().removeprefix(".")


console = Console()
