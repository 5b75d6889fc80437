"""Network files, in the format that their suffix names."""

from pathlib import Path

from tenfold.bayes.network import Network
from tenfold.core import storage
from tenfold.data.network_formats import bif, xdsl
from tenfold.errors import TenfoldError, located


def read_network(path: str | Path) -> Network:
    path = Path(path)
    with located(path):
        try:
            if _is_bif(path):
                return bif.parse(path.read_text(encoding="utf-8-sig"))
            return xdsl.parse(path.read_bytes())
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise TenfoldError(f"line {line}: this is not UTF-8 text. Save it as UTF-8.") from None
        except OSError as error:
            raise TenfoldError(f"cannot be read: {error.strerror}. Check the path.") from None


def write_network(network: Network, path: str | Path) -> None:
    path = Path(path)
    with located(path):
        text = bif.render(network) if _is_bif(path) else xdsl.render(network)
        try:
            storage.write_text(path, text)
        except OSError as error:
            raise TenfoldError(f"cannot be written: {error.strerror}. Check the path.") from None


def _is_bif(path: Path) -> bool:
    if path.suffix.lower() not in (".bif", ".xdsl"):
        raise TenfoldError("a network file must be BIF or XDSL. End its name with .bif or .xdsl.")
    return path.suffix.lower() == ".bif"
