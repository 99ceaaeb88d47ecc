"""The built site, opened from a file in headless Chromium."""

import shutil

import made_up
import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

from bench.tools.command import InputError
from bench.tools.dashboard.__main__ import main

HOSTILE_CASE = f"resize/u8/{made_up.HOSTILE}"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Twenty runs, in the eleventh of which one case gets 20% slower, and a second device."""
    records, out = tmp_path_factory.mktemp("records"), tmp_path_factory.mktemp("site")
    for run in range(20):
        cases = [
            made_up.case("scan/f32/slowed", 120 if run >= 10 else 100, noise=0),
            made_up.case("scan/i32/steady", 90, noise=0),
            made_up.case(HOSTILE_CASE, 360, seed=run),
        ]
        subject = made_up.HOSTILE if run in (10, 19) else "Change something"
        made_up.write(records / f"{-run}.json", cases, run=run, subject=subject)
    rival = {"torch": {"samples_us": [270], "time_us": 270}}
    made_up.write(records / "peers/a.json", [cases[1] | {"peers": rival}], peers={"torch": "2"})
    made_up.write(records / "other.json", [made_up.failed("select/any8/a")], device="Other GPU")
    main([str(records), f"--out={out}"])
    return (out / "index.html").as_uri()


@pytest.fixture(scope="module")
def chromium():
    driver = shutil.which("chromedriver")
    if driver is None:
        pytest.skip("needs Chromium and chromedriver (Debian: chromium-driver)")
    options = webdriver.ChromeOptions()
    # Chromium's own sandbox does not start under root, as in a CI container.
    for flag in (
        "--headless",
        "--no-sandbox",
        "--disable-dev-shm-usage",
        "--disable-background-networking",
    ):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        browser.set_network_conditions(offline=True, latency=0, throughput=0)
        yield browser


class Page:
    def __init__(self, browser, site):
        self.browser, self.site = browser, site

    def _draws(self):
        return self.browser.execute_script("return performance.getEntriesByName('drawn').length")

    def _after(self, draws):
        WebDriverWait(self.browser, 60, 0.05).until(lambda _: self._draws() > draws)

    def open(self, state=""):
        self.browser.get("about:blank")
        self.browser.get(f"{self.site}#{state}")
        self._after(0)

    def do(self, action):
        draws = self._draws()
        action()
        self._after(draws)

    def choose(self, name, value):
        self.do(lambda: Select(self.browser.find_element(By.NAME, name)).select_by_value(value))

    def find(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return [node.get_attribute("textContent") for node in self.find(selector)]


@pytest.fixture
def page(chromium, site):
    yield Page(chromium, site)
    assert chromium.get_log("browser") == []  # no error, and no request that went unanswered


def test_the_overview_shows_shares_of_the_floor_and_speed_ups(page):
    page.open()
    assert page.texts(".overview b") == ["75% ▼", "100%", "25%"]
    assert page.texts(".overview small") == ["", "3.0\N{MULTIPLICATION SIGN}", ""]
    colours = {cell.value_of_css_property("background-color") for cell in page.find("td:has(b)")}
    assert len(colours) == 3


def test_a_regression_leads_to_its_trend_and_its_commit(page):
    page.open("view=regressions")
    assert page.texts("tbody tr > *") == [
        "scan/f32/slowed",
        "+20.0%",
        f"c000000010 {made_up.HOSTILE}",
    ]
    page.do(page.find("tbody a")[0].click)
    assert len(page.find(".chart .point")) == 20 + 1  # the runs, and the step
    assert page.find(".chart .js-fill")
    assert page.texts(".steps tbody tr > *")[:2] == ["11", "+20.0%"]


def test_filters_live_in_the_url(page):
    page.open("view=cases")
    page.choose("op", "scan")
    page.choose("dtype", "i32")
    page.open(page.browser.current_url.partition("#")[2])
    assert page.texts("tbody th") == ["scan/i32/steady"]
    page.open("view=cases")
    page.choose("device", "Other GPU (100 SMs)")
    assert page.texts("tbody tr > *") == ["select/any8/a", "failed: wrong output"]
    page.do(page.browser.back)
    assert len(page.find("tbody tr")) == 3


def test_an_unknown_case_or_filter_is_said_to_be_so(page):
    for state in ("op=none", "case=none", "view=constructor&dtype=none"):
        page.open(state)
        assert "no such case" in page.texts("main .note")[0]


def test_names_and_subjects_stay_text(page):
    page.open("view=cases&op=resize")
    page.do(page.find("tbody a")[0].click)
    assert page.texts("h2") == [HOSTILE_CASE]
    assert page.texts("main p")[0].endswith(made_up.HOSTILE)
    assert (page.find("img"), page.browser.title) == ([], "Millrace performance")


def test_the_theme_can_be_chosen(page):
    page.open("theme=light")
    assert (
        page.find("body")[0].value_of_css_property("background-color") == "rgba(255, 255, 255, 1)"
    )
    page.choose("theme", "dark")
    assert page.find("body")[0].value_of_css_property("background-color") == "rgba(17, 22, 29, 1)"


@pytest.mark.parametrize("state", ["", "view=cases", "view=regressions", "case=scan/f32/slowed"])
def test_no_view_is_wider_than_a_phone(page, state):
    phone = {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": True}
    page.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    page.open(state)
    width = page.browser.execute_script("return document.documentElement.scrollWidth")
    page.browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert width == 360


def test_no_records_make_no_site(tmp_path):
    with pytest.raises(InputError, match="holds no record"):
        main([str(tmp_path), f"--out={tmp_path / 'site'}"])
    assert not any(tmp_path.iterdir())
