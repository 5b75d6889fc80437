"""Digests of data and of code, which tell Snakemake exactly when a job is out of date."""

import hashlib
import re
from functools import cache
from importlib.metadata import version
from pathlib import Path

from tenfold.errors import TenfoldError

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^ *(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", re.MULTILINE)
# The libraries that shape results, by the name under which they are imported.
_LIBRARIES = {
    **{name: name for name in ("clevercsv", "jinja2", "matplotlib", "numpy", "pyarrow")},
    **{name: name for name in ("python_calamine", "scipy", "seaborn", "skops")},
    "sklearn": "scikit-learn",
}


def file_digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise TenfoldError(
            f"{path}: {error.strerror}. Give the path from the study file's folder."
        ) from None


@cache
def code_digest(*starts: Path | str) -> str:
    """Of these files or modules, all of Tenfold that they import, and their libraries' versions."""
    pending = [start if isinstance(start, Path) else _modules()[start] for start in starts]
    files: set[Path] = set()
    libraries: set[str] = set()
    for file in pending:
        if file not in files:
            files.add(file)
            modules = _read(file)[1]
            libraries.update(modules)
            pending += filter(None, map(_modules().get, modules))
    parts = [_read(file)[0] for file in files]
    parts += {
        _version(name) for module in libraries if (name := module.split(".")[0]) in _LIBRARIES
    }
    return hashlib.sha256("\n".join(sorted(parts)).encode()).hexdigest()[:16]


@cache
def _read(file: Path) -> tuple[str, list[str]]:
    """A file's digest, and whatever it imports that could be a module."""
    text = file.read_text("utf-8")
    modules = []
    for package, names, module in _IMPORT.findall(text):
        modules += [module or package, *(f"{package}.{n}" for n in re.findall(r"\w+", names))]
    # The version number alone changes no result.
    return hashlib.sha256(re.sub(r"(?m)^__version__ = .*", "", text).encode()).hexdigest(), modules


@cache
def _modules() -> dict[str, Path]:
    files = (_ROOT / "tenfold").rglob("*.py")
    names = ((".".join(file.relative_to(_ROOT).with_suffix("").parts), file) for file in files)
    return {name.removesuffix(".__init__"): file for name, file in names}


@cache
def _version(module: str) -> str:
    return f"{module} {version(_LIBRARIES[module])}"
