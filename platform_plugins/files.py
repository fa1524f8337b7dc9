"""Writing files so that a reader sees the old content or the new, never a part."""

import os
import secrets
from pathlib import Path

from platform_plugins.errors import InputError


def write_atomically(
    path: str | os.PathLike[str], content: bytes | str, *, durable: bool = True
) -> None:
    """Replace `path` with `content` (text as UTF-8), creating its folder if needed.

    A file that need not be `durable` is written sooner, but a power cut may leave it damaged.
    """
    data = content.encode() if isinstance(content, str) else content
    if Path(path).exists() and not Path(path).is_file():  # a pipe or a device must stay one
        Path(path).write_bytes(data)
        return
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():  # a private file stays private
                draft.chmod(target.stat().st_mode)
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error
    finally:
        draft.unlink(missing_ok=True)


def refuse_overwriting(output: Path, *inputs: Path) -> None:
    for source in inputs:
        if output.exists() and source.exists() and output.samefile(source):
            raise InputError(f"the output would overwrite {source}; choose another file")
