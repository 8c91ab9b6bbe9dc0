"""A browser without scripts: it sends what a page's forms hold, and follows redirects within the site."""

from functools import cached_property
from typing import NamedTuple
from urllib.parse import urlencode, urljoin

from bs4 import BeautifulSoup

_BUTTONS = "button:not([type=button]), input[type=submit]"


class Submission(NamedTuple):
    url: str
    data: dict


class Tab:
    def __init__(self, client):
        self.client = client

    def open(self, url):
        return self._arrive(url, self.client.get(url))

    def send(self, submission):
        return self._arrive(submission.url, self.post(submission))

    def post(self, submission):
        """Returns the first response, and follows no redirect."""
        body = urlencode(submission.data, doseq=True)
        return self.client.post(submission.url, body, "application/x-www-form-urlencoded")

    def _arrive(self, url, response):
        if response.get("Location", "").startswith(("/", ".")):
            return self.open(urljoin(url, response["Location"]))
        return Page(self, url, response)


class Page:
    def __init__(self, tab, url, response):
        self.tab, self.url, self.response, self.status = tab, url, response, response.status_code

    @cached_property
    def html(self):
        is_html = "html" in self.response.get("Content-Type", "") and not self.response.streaming
        return BeautifulSoup(self.response.text if is_html else "", "lxml")

    @cached_property
    def text(self):
        return " ".join(self.html.text.split())

    @cached_property
    def said(self):
        return " ".join(note.text for note in self.html.select(".messagelist, .notice[role]"))

    def buttons(self):
        """Each button that sends a POST form, with its form."""
        for button in self.html.select(_BUTTONS):
            form = self.html.find("form", id=button["form"]) if button.has_attr("form") else button.find_parent("form")
            if form and form.get("method", "").lower() == "post":
                yield button, form

    def target(self, button, form):
        return urljoin(self.url, button.get("formaction") or form.get("action", ""))

    def find(self, words):
        """A button by its words, its value or its name, or else by the start of its label."""
        buttons = list(self.buttons())
        named = [it for it in buttons if words in (it[0].text.strip(), it[0].get("value"), it[0].get("name"))]
        if found := named or [it for it in buttons if it[0].get("aria-label", "").startswith(words)]:
            return found[0]
        raise AssertionError(f"{self.url} ({self.status}) has no button {words!r}: {self.text[:300]}")

    def fill(self, words, /, **typed):
        button, form = self.find(words)
        data = {}
        for name, value in _values(form):
            data.setdefault(name, []).append(value)
        if button.has_attr("name"):
            data[button["name"]] = button.get("value", "")
        return Submission(self.target(button, form), data | typed)

    def press(self, words, /, **typed):
        return self.tab.send(self.fill(words, **typed))


def _values(form):
    for field in form.select("input[name], textarea[name], select[name]"):
        if field.has_attr("disabled") or field.get("type") in ("submit", "file"):
            continue
        if field.name == "textarea":
            yield field["name"], field.text.removeprefix("\n")
        elif field.name == "select":
            first = [] if field.has_attr("multiple") else field.select("option")[:1]
            yield from ((field["name"], option["value"]) for option in field.select("option[selected]") or first)
        elif field.get("type") not in ("checkbox", "radio"):
            yield field["name"], field.get("value", "")
        elif field.has_attr("checked"):
            yield field["name"], field.get("value", "on")
