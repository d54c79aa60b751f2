"""SHA-256 of files and of source code, in hexadecimal, as `sha256sum` prints it."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

BLOCK = 2**18


def hash_of_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def hash_of_file(file: IO[bytes]) -> str:
    digest = hashlib.sha256()
    file.seek(0)
    while block := file.read(BLOCK):
        digest.update(block)
    return digest.hexdigest()


def combined(hashes: list[str]) -> str:
    return hashes[0] if len(hashes) == 1 else hash_of_bytes("\n".join(hashes).encode())


def hash_of_source(roots: Iterable[Path]) -> str:
    """Modules and packages, their data included, wherever they are installed and whatever their line ends."""
    digest = hashlib.sha256()
    for root in sorted(roots, key=lambda root: root.name):
        for name, path in sorted(_files(root)):
            with open(path, "rb") as file:  # noqa: PTH123 - a Path for each file would show in start-up
                digest.update(b"%b\0%b\0" % (os.fsencode(name), file.read().replace(b"\r\n", b"\n")))
    return digest.hexdigest()


def _files(root: Path) -> Iterator[tuple[str, str]]:
    if root.is_file():
        yield root.name, str(root)
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if name != "__pycache__" and not name.startswith(".")]
        inside = folder[len(str(root.parent)) :].replace(os.sep, "/")
        yield from (
            (f"{inside}/{name}", folder + os.sep + name) for name in names if not name.startswith(".")
        )
