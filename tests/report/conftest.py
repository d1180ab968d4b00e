"""Real browsers for the pages' tests. Each is started once, and a test that asks for one runs in both."""

import os
import shutil

import pytest
from selenium import webdriver


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {names[0]} on the PATH")
    return found


def chromium(downloads):
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium", "chromium-browser", "google-chrome")
    options.enable_bidi = True
    flags = "headless disable-gpu disable-quic disable-component-update disable-dev-shm-usage"
    for flag in flags.split() + ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    preferences = {
        "download.default_directory": str(downloads),
        "profile.default_content_setting_values.automatic_downloads": 1,
    }
    options.add_experimental_option("prefs", preferences)
    return webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver")))


def firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox", "firefox-esr")
    options.enable_bidi = True
    options.add_argument("-headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    options.set_preference("fission.autostart", False)  # a process for each site takes seconds to start
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


@pytest.fixture(scope="session")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="session", params=[chromium, firefox])
def browser(request, downloads):
    """A Selenium WebDriver."""
    with request.param(downloads) as driver:
        yield driver


@pytest.fixture
def resize(browser):
    """Set the size of the window's inside, which starts each test at 1200 by 1000."""

    def resize(width, height):
        size = {"width": width, "height": height}
        browser.browsing_context.set_viewport(context=browser.current_window_handle, viewport=size)

    resize(1200, 1000)
    return resize
