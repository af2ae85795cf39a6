"""Where `acnet` and the ECUs' programs are."""

from pathlib import Path

from . import _native
from .errors import Unsupported


def folder() -> Path:
    """That of this same build, whatever is on the PATH."""
    # In an editable install the module is a link into cargo's folder. `pip --target` has its own `bin`.
    module = Path(_native.__file__).resolve()
    for program in module.with_name("acnet"), module.parents[1] / "bin" / "acnet":
        if program.is_file():
            return program.parent
    # It takes longer to import than the rest of the package.
    from importlib import metadata

    for file in metadata.files("acnet") or []:
        if file.name == "acnet":
            return Path(str(file.locate())).resolve().parent
    raise Unsupported("acnet's programs are missing; install the package again")
