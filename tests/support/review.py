"""A day in the simulated lab, with accounts, and the review pages served on it."""

import html
import re
import threading
from contextlib import contextmanager
from dataclasses import replace
from html.parser import HTMLParser

from support.lab import SPECIFIED, Lab
from support.lemon import GOOD, LemonLab
from werkzeug.datastructures import MultiDict

from flavorwatch import Ledger
from flavorwatch.settings import Settings
from flavorwatch.simulate.lemon import GUAIACOL, HEXADECANE, LINALOOL, OIL, method_text
from flavorwatch.web.review.accounts import AccountRole, Accounts
from flavorwatch.web.review.address import Address
from flavorwatch.web.review.app import create_app
from flavorwatch.web.review.server import Server

PASSWORD = "four unrelated words here"
ROLES = {"viewer": "viewer", "analyst": "analyst", "reviewer": "reviewer", "second": "reviewer"}
LOOPBACK = Address.of(Settings())
MARKUP = "<i>é&lt;</script>?x=1#\"'"


def open_accounts(ledger):
    for name, role in ROLES.items():
        Accounts(ledger).add(name, AccountRole(role), PASSWORD)


def short_day(folder):
    """One lot ships, one is over its limit, and one whose name is markup awaits its QC."""
    lab = Lab(folder, SPECIFIED)
    lab.calibrate()
    lab.sheet("file,sample_id,supplier\ngood,good,North\nstrong,strong,South")
    lab.inject("good", 40)
    lab.inject("strong", 90)
    lab.qc("qc1")
    quoted = MARKUP.replace('"', '""')
    lab.sheet(f'file,sample_id,supplier\nlate,"{quoted}","{quoted}"')
    lab.inject("late", 30)
    return lab


class _LemonLabWithQualifiers(LemonLab):
    def __init__(self, folder):
        ion = "quantifier_mz = 71\n"
        Lab.__init__(self, folder, method_text().replace(ion, f"{ion}qualifier_mz = [93, 121]\n"))


def troubled_day(folder):
    """Lots of lemon oil that must each be signed, with a poor calibrant and three poor lots."""
    lab = _LemonLabWithQualifiers(folder)
    known = {"cal-10": 10, "cal-25": 25, "cal-50": 50, "cal-75": 75, "cal-100": 100}
    lab.sheet("file,role,linalool\n" + "\n".join(f"{n},calibration,{known[n]}" for n in known))
    for name, amount in (known | {"cal-75": 66}).items():
        lab.inject(name, amount)
    rich = [replace(each, height=1.58e6) if each is LINALOOL else each for each in OIL]
    lots = {name: ([], OIL) for name in GOOD} | {
        "smoky": ([GUAIACOL], OIL),
        "cut": ([HEXADECANE], OIL),
        "rich": ([], rich),
        "shoulder": ([replace(LINALOOL, name="neighbour", rt_s=86, height=9e5)], OIL),
    }
    lab.sheet("file,sample_id\n" + "\n".join(f"{name},{name}" for name in lots))
    for name, (added, oil) in lots.items():
        lab.add(lab.oil(name, *added, oil=oil))
    lab.close()
    with Ledger(lab.ledger) as ledger:
        ledger.set_references(GOOD)
        ledger.set_sign_off("every_lot", reason="the lab's rule")
    open_accounts(lab.ledger)
    return lab


@contextmanager
def serving(ledger):
    """Yield the address of a real server on a free port of this computer."""
    address = replace(LOOPBACK, port=0)
    with running(Server(create_app(ledger, None, address), address)) as port:
        yield f"http://127.0.0.1:{port}"


@contextmanager
def running(server):
    thread = threading.Thread(target=server.serve)
    thread.start()
    try:
        yield server.bind_addr[1]
    finally:
        server.stop()
        thread.join()


def said(response):
    body = re.sub(r"(?s)<(script|style|kbd)\b.*?</\1>", "", response.text)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


class Forms(HTMLParser):
    """The fields that each of a page's forms would send, by the addresses of its buttons."""

    def __init__(self, response):
        super().__init__()
        self.by_action, self._here = {}, response.request.path
        self.feed(response.text)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self._fields = self.by_action[given.get("action", self._here)] = MultiDict()
        elif tag == "input" and "name" in given and given.get("type") != "checkbox":
            self._fields.add(given["name"], given.get("value", ""))
        elif "formaction" in given:
            self.by_action[given["formaction"]] = self._fields


class Person:
    """Someone at a browser with no scripts, who is logged in if a name is given."""

    def __init__(self, app, name=None):
        self.client = app.test_client()
        if name:
            assert self.log_in(name).status_code == 303

    def log_in(self, name, password=PASSWORD):
        return self.submit(self.get("/login"), "/login", name=name, password=password)

    def get(self, address):
        return self.client.get(address, follow_redirects=True)

    def reads(self, address):
        response = self.get(address)
        assert response.status_code == 200, said(response)
        return said(response)

    def submit(self, response, action, **typed):
        fields = Forms(response).by_action[action].copy()
        for name, value in typed.items():
            fields.setlist(name, value if isinstance(value, list) else [value])
        return self.client.post(action, data=fields)

    def preview(self, address, kind, **typed):
        return self.submit(self.get(address), f"/change/{kind}", **typed)

    def save(self, preview, reason="because", password=PASSWORD):
        assert preview.status_code in (200, 400), said(preview)
        return self.submit(preview, preview.request.path, reason=reason, password=password)

    def change(self, address, kind, **typed):
        saved = self.save(self.preview(address, kind, **typed))
        assert saved.status_code == 303, said(saved)
