"""Where the `firedamp` command starts."""

import atexit
import gc


def main() -> None:
    # Looking for garbage among the modules, as they load and again at exit, finds none and takes
    # a sixth of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    from firedamp import cli

    cli.main()


if __name__ == "__main__":
    main()
