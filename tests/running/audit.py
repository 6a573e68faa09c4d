"""axe-core, run over the page that a browser shows."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

AXE = Path(__file__).parents[1] / "axe/node_modules/axe-core/axe.min.js"
DESKTOP, PHONE = {"width": 1200, "height": 800}, {"width": 390, "height": 800}
FAILING = {"serious", "critical"}
LOADING = ".htmx-request, #swagger-ui:not(:has(.opblock))"

# All rules run once, with WCAG 2.2's size of targets. Only those that depend on colour or layout run again.
ALL_RULES = {"rules": {"target-size": {"enabled": True}}}
COLOUR_RULES = ["color-contrast", "link-in-text-block"]
LAYOUT_RULES = ["scrollable-region-focusable", "target-size", "link-name", "button-name", "page-has-heading-one"]
VIEWS = [
    ("light", DESKTOP, ALL_RULES),
    ("dark", DESKTOP, {"runOnly": COLOUR_RULES}),
    ("dark", PHONE, {"runOnly": LAYOUT_RULES}),
]
RUN = """async (options) => {
  for (const fade of document.getAnimations()) if (fade instanceof CSSTransition) fade.finish(); // between schemes
  return (await axe.run({ ...options, resultTypes: ["violations"], preload: false })).violations;
}"""
IS_TOO_WIDE = "document.documentElement.scrollWidth > innerWidth"


class Audit:
    def __init__(self, page, url):
        if not AXE.exists():
            pytest.skip("Install Node.js, and run `npm ci` in tests/axe.")
        page.add_init_script(path=AXE)
        self.page, self.url, self.findings = page, url, []

    def use_cookies_of(self, client):
        self.page.context.clear_cookies()
        cookies = [{"name": name, "value": each.value, "url": self.url} for name, each in client.cookies.items()]
        self.page.context.add_cookies(cookies)

    def check_response(self, response):
        """Show an answer to Django's test client. Its styles, scripts and pictures come from the real server."""
        path = response.wsgi_request.get_full_path()
        self.use_cookies_of(response.client)
        answer = {"body": response.content, "headers": dict(response.headers)}
        self.page.route(lambda url: url == self.url + path, lambda route: route.fulfill(**answer), times=1)
        self.page.goto(self.url + path)
        self.check(f"{response.wsgi_request.method} {path}")

    def check(self, name):
        expect(self.page.locator(LOADING)).to_have_count(0)
        for scheme, size, options in VIEWS:
            self.page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
            self.page.set_viewport_size(size)
            self._check_view(f"{name} ({scheme}, {size['width']} px)", options)
        self.page.emulate_media(color_scheme="light")
        self.page.set_viewport_size(DESKTOP)

    def _check_view(self, name, options):
        for violation in self.page.evaluate(RUN, options):
            if violation["impact"] in FAILING:
                first = violation["nodes"][0]
                self.findings.append(f"{name}: {violation['id']}: {first['html']}\n{first['failureSummary']}")
        if self.page.evaluate(IS_TOO_WIDE):
            self.findings.append(f"{name}: too-wide: the page scrolls sideways")
