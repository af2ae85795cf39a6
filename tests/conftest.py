"""Fixtures for the tests that run real processes. Their methods are in rig.py."""

import shutil
import signal

import pytest
from selenium import webdriver

pytest.register_assert_rewrite("rig")

from c_programs import make_ipdm  # noqa: E402
from page import Page  # noqa: E402
from rig import BRISK, Rig  # noqa: E402

# Under `nohup` or `&` these start out ignored. A child inherits that, but not a handler.
for stop in (signal.SIGHUP, signal.SIGINT):
    if signal.getsignal(stop) == signal.SIG_IGN:
        signal.signal(stop, lambda *_: None)


@pytest.fixture
def rig():
    """Ports of its own, with nothing running yet. A test that fails shows what every process said."""
    with Rig() as rig:
        yield rig
        rig.print_outputs()


@pytest.fixture
def network(rig):
    """`acnet up`, faster than real time, with the compressor running."""
    rig.up("--speed", BRISK)
    rig.expect("plant.clutch", True)
    return rig


@pytest.fixture
def acnet(rig, tmp_path, monkeypatch):
    """Runs in an empty folder, far from the checkout."""
    monkeypatch.chdir(tmp_path)
    return lambda line, status=0: rig.acnet(*line.split(), status=status)


@pytest.fixture(scope="session")
def c_ipdm(tmp_path_factory):
    """The folder with all that examples/ipdm builds."""
    return make_ipdm(tmp_path_factory.mktemp("ipdm"))


@pytest.fixture(scope="module")
def browser():
    driver = shutil.which("chromedriver") or pytest.skip("needs Chromium and chromedriver")
    options = webdriver.ChromeOptions()
    for flag in ("--headless=new", "--no-sandbox", "--disable-dev-shm-usage", "--disable-gpu"):
        options.add_argument(flag)
    options.add_argument("--window-size=1280,1000")
    # Without a GPU, gliding needles would take the processor from the network under test.
    options.add_argument("--force-prefers-reduced-motion")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


@pytest.fixture
def page(browser, rig):
    """A test fails on any script error or breach of the content security policy."""
    page = Page(browser)
    yield page
    assert page.close() == []
