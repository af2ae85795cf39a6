"""pytest loads this in every project of the environment, so with a pytest older than 7 it does nothing."""

import pytest

PARTS = ("fixtures", "failures", "scenarios") if hasattr(pytest, "StashKey") else ()
pytest_plugins = [f"{__name__}.{part}" for part in PARTS]
