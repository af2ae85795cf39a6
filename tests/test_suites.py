"""The plugin in suites.py, which must let no test be skipped in silence."""

import os
import subprocess
import sys

import pytest
from rig import ROOT

SAMPLE = """
import pytest
def test_plain(): pass
@pytest.mark.kernel_isotp
def test_marked(): pass
def test_skips_itself(): pytest.skip("no reason")
"""


@pytest.mark.parametrize(
    ("lacks", "totals"), [("", "1 failed, 2 passed in"), ("kernel_isotp", "1 failed, 1 passed, 1 skipped in")]
)
def test_ci_excuses_only_what_the_machine_is_said_to_lack(tmp_path, lacks, totals):
    sample = tmp_path / "test_sample.py"
    sample.write_text(SAMPLE)
    command = [sys.executable, "-m", "pytest", "-q", "-c", ROOT / "pyproject.toml", sample]
    env = os.environ | {"CI": "true", "ACNET_TEST_LACKS": lacks}
    assert totals in subprocess.run(command, env=env, capture_output=True, text=True).stdout
