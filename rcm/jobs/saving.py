"""Writing a file whole or not at all."""

import os
import shutil
from pathlib import Path


def drafts_in(folder: Path) -> list[Path]:
    """Files being saved just now, or left by a process that was killed while it saved one."""
    return list(folder.glob(".*.[0-9]*.tmp"))


def save(path: Path, content: bytes) -> Path:
    """A reader, a crash or a full disk meets the old file or the new, never part of one."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("wb") as file:
            if path.is_file():
                shutil.copymode(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        return draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)
