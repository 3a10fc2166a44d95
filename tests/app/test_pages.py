"""The report and the search page, in headless Chromium."""

import os
import shutil

import pytest
from acted_signs import story, write_clips
from calling import call
from running import until

pytestmark = pytest.mark.slow
HOSTILE = "<img src=x onerror=document.title=1>&amp;{{7}}"
PICTURES = "return [...document.querySelectorAll('canvas')].slice(0, 2).map(it => it.toDataURL())"
SHOW_HANDS = """return [...document.querySelectorAll('canvas')].slice(0, 2).every(it =>
    new Uint32Array(it.getContext('2d').getImageData(0, 0, it.width, it.height).data.buffer)
    .includes(0xffb0de4a))"""


@pytest.fixture(scope="module")
def browser():
    from selenium import webdriver

    driver = shutil.which("chromedriver")
    assert driver, "needs Chromium and its driver"
    options = webdriver.ChromeOptions()
    as_root = ["no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    for flag in ("headless", "disable-gpu", "disable-quic", "disable-component-update", *as_root):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chromium:
        yield chromium


@pytest.mark.parametrize("line", ["evaluate clips --folds 2", "search clips/yes/0.npz clips"])
def test_clips_play_and_pause_and_names_stay_text(browser, line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_clips(tmp_path / "clips")
    (tmp_path / "clips/hello").rename(tmp_path / "clips" / HOSTILE)
    story("yes", seed=7).save(tmp_path / "clips" / HOSTILE / f"{HOSTILE}.npz")
    call(f"{line} --report page.html")
    browser.get((tmp_path / "page.html").as_uri())
    run = browser.execute_script
    run("document.querySelector('canvas').scrollIntoView()")
    until(lambda: run(SHOW_HANDS))
    first = run(PICTURES)
    until(lambda: all(map(str.__ne__, run(PICTURES), first)))
    browser.find_element("id", "pause").click()
    paused = run(PICTURES)
    browser.execute_async_script("setTimeout(arguments[0], 300)")
    assert run(PICTURES) == paused
    assert f"{HOSTILE}/{HOSTILE}.npz" in run("return document.body.innerText")
    assert run("return [document.images.length, performance.getEntriesByType('resource').length]") == [0, 0]
    assert "signtrellis" in browser.title and browser.get_log("browser") == []
