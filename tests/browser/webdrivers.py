"""Firefox and WebKitGTK, started through their WebDriver programs."""

import os
import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager

from selenium import webdriver
from selenium.webdriver.common.proxy import Proxy
from selenium.webdriver.remote.client_config import ClientConfig
from urllib3.exceptions import ReadTimeoutError

from tests.browser.site import missing


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or missing(f"no {names[0]} on PATH")


@contextmanager
def dead_end():
    """A proxy that refuses every connection, so that a browser reaches nothing but the loopback address."""
    with socket.socket() as never_listening:
        never_listening.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{never_listening.getsockname()[1]}"
        yield Proxy({"httpProxy": address, "sslProxy": address, "noProxy": ["127.0.0.1"]})


@contextmanager
def virtual_display():
    command = [program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x900x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


@contextmanager
def firefox(preferences=()):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("-headless")
    options.set_preference("intl.accept_languages", "en")
    options.set_preference("network.dns.forceResolve", "127.0.0.1")
    options.set_preference("network.proxy.allow_bypass", False)
    options.set_preference("network.proxy.failover_direct", False)
    for name, value in preferences:
        options.set_preference(name, value)
    service = webdriver.FirefoxService(program("geckodriver"))
    with dead_end() as options.proxy, webdriver.Firefox(options, service) as browser:
        yield browser


@contextmanager
def _webkit_session(service, options):
    service.start()
    try:
        config = ClientConfig(service.service_url, timeout=60)
        with webdriver.Remote(service.service_url, options=options, client_config=config) as browser:
            yield browser
    finally:
        service.stop()


@contextmanager
def webkit():
    driver, options = program("WebKitWebDriver"), webdriver.WebKitGTKOptions()
    with virtual_display() as display, dead_end() as options.proxy, ExitStack() as stack:
        env = os.environ | {"DISPLAY": display, "LC_ALL": "C.UTF-8", "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}

        def launch():
            return stack.enter_context(_webkit_session(webdriver.WebKitGTKService(driver, env=env), options))

        try:
            browser = launch()
        except ReadTimeoutError:
            # Now and then the browser crashes as it starts, before any page, and its driver never answers.
            browser = launch()
        yield browser
