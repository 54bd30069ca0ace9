"""Headless Chromium, which notes every console message and request."""

import json
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from harness.exporter import wait_for

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--no-proxy-server",
         "--disable-background-networking", "--disable-component-update", "--disable-sync",
         "--hide-scrollbars"]


class Browser:
    """A context manager. Queries run as one script each, since the live page redraws."""

    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        options.ignore_local_proxy_environment_variables()
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")),
                                       options=options)

    def open(self, url, width=1200, dark=False):
        self.leave()
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": "dark" if dark else "light"}]})
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False})
        self.driver.get(url)
        self.wait("main")

    def leave(self):
        self.driver.get("about:blank")
        self.messages()
        self.requests()

    def texts(self, selector):
        return self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(element =>"
            " element.getAttribute('aria-label') || element.textContent)", selector)

    def wait(self, selector, text=""):
        wait_for(lambda: any(text in found for found in self.texts(selector)),
                 f"{text!r} in {selector}")

    def click(self, selector, text=""):
        """With the mouse, on a spot where that element is the topmost."""
        x, y = self.driver.execute_script("""
            const element = [...document.querySelectorAll(arguments[0])].find(each =>
                (each.getAttribute("aria-label") || each.textContent).includes(arguments[1]));
            element.scrollIntoView({block: "center"});
            const box = element.getBoundingClientRect();
            for (let step = 0; step < 400; step++) {
                const x = box.left + box.width * (step * .618 % 1);
                const y = box.top + box.height * (step + .5) / 400;
                if ([[-2, -2], [2, 2]].every(([right, down]) =>
                        element.contains(document.elementFromPoint(x + right, y + down))))
                    return [x, y];
            }""", selector, text)
        for kind in ("mousePressed", "mouseReleased"):
            self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", {
                "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1})

    def overflows(self):
        return self.driver.execute_script(
            "return document.documentElement.scrollWidth > innerWidth")

    def messages(self):
        """Those since the last call; so too for requests."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def requests(self):
        events = (json.loads(entry["message"])["message"]
                  for entry in self.driver.get_log("performance"))
        return {event["params"]["request"]["url"] for event in events
                if event["method"] == "Network.requestWillBeSent"} - {"data:,", "about:blank"}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.driver.quit()
