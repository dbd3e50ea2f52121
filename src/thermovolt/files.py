"""Writing output whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from thermovolt.messages import message


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Give a scratch path to write to, which takes the place of `target` only if the block succeeds."""
    check_not_open(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    # The suffix is kept because many writers choose their format by it.
    scratch = target.with_name(f".partial-{secrets.token_hex(6)}{target.suffix}")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def check_not_open(path: Path) -> None:
    """Windows cannot replace a file that a program has open. Nor can it give such a file its own name again."""
    try:
        path.replace(path)
    except FileNotFoundError:
        return
    except PermissionError as error:
        refusal = message(
            "cannot replace {file}: if it is open in another program, such as Excel, close it and try again",
            file=str(path),
        )
        raise PermissionError(refusal) from error
