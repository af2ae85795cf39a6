"""Fixtures beside the package's own `car` and `network`. Their methods are in rig.py."""

import shutil
import signal

import pytest
from selenium import webdriver

pytest.register_assert_rewrite("rig")

from c_programs import make_ipdm  # noqa: E402
from page import Page  # noqa: E402
from rig import BRISK, ON_KERNEL, SOON, Rig, delete_links  # noqa: E402

# Under `nohup` or `&` these start out ignored. A child inherits that, but not a handler.
for stop in (signal.SIGHUP, signal.SIGINT):
    if signal.getsignal(stop) == signal.SIG_IGN:
        signal.signal(stop, lambda *_: None)


@pytest.fixture
def acnet_options():
    return {"speed": float(BRISK), "bus": "socketcan" if ON_KERNEL else None}


@pytest.fixture
def network(network, request):
    """The package's, with the compressor running unless the test's marker changes who sits where."""
    request.addfinalizer(lambda: delete_links(network.port_offset))
    request.addfinalizer(network.close)
    if not any("ecus" in marker.kwargs for marker in request.node.iter_markers("acnet")):
        network.expect("plant.clutch == true", within=SOON)
    return network


@pytest.fixture
def rig(request):
    """It aims at the test's `network`, if there is one. A test that fails shows what every process said."""
    offset = request.getfixturevalue("network").port_offset if "network" in request.fixturenames else None
    with Rig(offset) as rig:
        yield rig
        rig.print_outputs()


@pytest.fixture
def command(rig, tmp_path, monkeypatch):
    """Runs `acnet` in an empty folder, far from the checkout."""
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
