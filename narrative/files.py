"""Writing a file so that a failure leaves the earlier version whole."""

import os
import shutil
import uuid
from pathlib import Path


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Replaces `path` with `content` (text as UTF-8), or leaves it as it was."""
    data = content.encode() if isinstance(content, str) else content
    given = Path(path)
    if given.exists() and not given.is_file():  # A pipe or a device cannot be replaced.
        given.write_bytes(data)
        return
    target = given.resolve()
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(given)) from error
    finally:
        draft.unlink(missing_ok=True)
