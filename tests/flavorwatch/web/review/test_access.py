"""A stranger, another site and the wrong role each change nothing."""

import shutil
import ssl
import stat
import subprocess
import sys
import time
import urllib.request
from dataclasses import replace
from socket import socket

import pytest
from support.lab import flavorwatch
from support.review import PASSWORD, Forms, Person, running, said
from typer.testing import CliRunner

from flavorwatch.cli import app as commands
from flavorwatch.errors import UserError
from flavorwatch.settings import Settings
from flavorwatch.web.review.accounts import AccountRole, Accounts
from flavorwatch.web.review.address import Address
from flavorwatch.web.review.app import create_app
from flavorwatch.web.review.corrections import CORRECTIONS
from flavorwatch.web.review.server import Server

GOOD, HOLD = "/lot?id=good", "/change/hold"
PUBLIC = "https://gcms.example.org"


def head(ledger):
    with ledger.current() as state:
        return state.head


def ready(person, kind="hold"):
    """Return the fields that would save a change to the good lot, if this person sent them."""
    fields = Forms(person.preview(GOOD, kind)).by_action[f"/change/{kind}"]
    return {**fields.to_dict(), "reason": "because", "password": PASSWORD}


def test_a_stranger_sees_nothing_and_changes_nothing(app, ledger):
    before, stranger = head(ledger), Person(app)
    token = Forms(stranger.get("/login")).by_action["/login"]["csrf_token"]
    fields = ready(Person(app, "reviewer")) | {"csrf_token": token}
    for rule in app.url_map.iter_rules():
        if rule.endpoint not in ("logins.log_in", "asset"):
            parts = {
                "kind": "hold",
                "need": "run",
                "paper": "a4",
                "year": 2027,
                "month": 3,
                "number": 1,
            }
            path = rule.build({name: parts.get(name, "x") for name in rule.arguments})[1]
            for method in rule.methods & {"GET", "POST"}:
                answer = stranger.client.open(path, method=method, data=fields)
                assert (answer.status_code, answer.location[:6]) == (303, "/login"), path
    assert head(ledger) == before


@pytest.mark.parametrize(
    ("token", "headers"),
    [
        ("none", {}),
        ("another's", {}),
        ("own", {"Sec-Fetch-Site": "cross-site"}),
        ("own", {"Sec-Fetch-Site": "same-site"}),
        ("own", {"X-Forwarded-For": "192.0.2.1"}),
    ],
)
def test_another_site_changes_nothing(app, ledger, token, headers):
    before, person = head(ledger), Person(app, "reviewer")
    fields = ready(person)
    tokens = {"none": "", "another's": ready(Person(app, "second"))["csrf_token"]}
    forged = fields | {"csrf_token": tokens.get(token, fields["csrf_token"])}
    assert person.client.post(HOLD, data=forged, headers=headers).status_code == 403
    assert head(ledger) == before
    assert person.client.post(HOLD, data=fields).status_code == 303
    assert head(ledger) != before


@pytest.mark.parametrize("host", ["example.org", "localhost.example.org", "[", ""])
def test_it_answers_to_no_other_name(app, host):
    answer = app.test_client().get("/login", environ_overrides={"HTTP_HOST": host})
    assert (answer.status_code, "csrf_token" in answer.text) == (400, False)


def test_the_wrong_role_changes_nothing_and_is_offered_nothing(app, ledger):
    before, reviewer = head(ledger), Person(app, "reviewer")
    for name, kinds in ("viewer", CORRECTIONS), ("analyst", ("sign", "release", "withdraw")):
        person = Person(app, name)
        offered = Forms(person.get(GOOD)).by_action
        fields = ready(reviewer, "sign") | {"csrf_token": offered["/logout"]["csrf_token"]}
        for kind in kinds:
            assert f"/change/{kind}" not in offered
            answer = person.client.post(f"/change/{kind}", data=fields)
            assert (answer.status_code, "needs the role" in answer.text) == (403, True)
    assert head(ledger) == before


def test_signing_takes_the_password_again_and_guesses_are_slowed(app, ledger):
    before, person = head(ledger), Person(app, "reviewer")
    preview = person.preview(GOOD, "sign")
    guesses = [person.save(preview, password=f"guess {n}").status_code for n in range(6)]
    assert guesses == [400] * 5 + [429]
    assert person.save(preview).status_code == 429
    assert Person(app).log_in("REVIEWER").status_code == 429
    assert head(ledger) == before
    Person(app, "second").change(GOOD, "sign")


def test_guesses_at_many_names_are_slowed_and_tell_no_names(app):
    person = Person(app)
    assert said(person.log_in("nobody", "wrong")) == said(person.log_in("viewer", "wrong"))
    assert [person.log_in(f"name{n}").status_code for n in range(29)] == [401] * 28 + [429]


@pytest.mark.parametrize("ending", ["logout", "password", "role", "closing", "shift", "restart"])
def test_a_copy_of_a_cookie_ends_with_its_session(app, ledger, ending, monkeypatch):
    person, accounts = Person(app, "analyst"), Accounts(ledger.layout.folder)
    cookie = person.client.get_cookie(app.config["SESSION_COOKIE_NAME"])
    assert (cookie.http_only, cookie.same_site) == (True, "Lax")

    def gets_in():
        copy = app.test_client()
        copy.set_cookie(cookie.key, cookie.value)
        return copy.get("/").status_code == 200

    assert gets_in()
    match ending:
        case "logout":
            person.submit(person.get("/"), "/logout")
        case "password":
            typed = {"password": PASSWORD, "new": PASSWORD * 2, "again": PASSWORD * 2}
            person.submit(person.get("/password"), "/password", **typed)
            assert accounts.check("analyst", PASSWORD * 2)
        case "role":
            accounts.set_role("analyst", AccountRole.VIEWER)
        case "closing":
            flavorwatch("accounts", "close", "analyst", "--ledger", ledger.layout.folder)
            assert Person(app).log_in("analyst").status_code == 401
        case "shift":
            monkeypatch.setattr(time, "time", lambda now=time.time: now() + 13 * 3600)
        case "restart":
            app = create_app(ledger.layout.folder, None, Address.of(Settings()))
    assert not gets_in()


@pytest.mark.parametrize("back", ["//example.org", "/\\example.org", PUBLIC, "/\t/example.org"])
def test_logging_in_leads_to_no_other_site(app, back):
    person = Person(app)
    fields = Forms(person.get("/login")).by_action["/login"].to_dict()
    typed = fields | {"name": "viewer", "password": PASSWORD}
    assert person.client.post("/login", query_string={"back": back}, data=typed).location == "/"


def test_pages_allow_no_frame_no_foreign_script_and_no_cache(app):
    headers = Person(app, "viewer").get("/").headers
    assert "default-src 'self';" in headers["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
    assert headers["Cache-Control"] == "no-store"


def test_accounts_are_private_and_in_no_backup(ledger, tmp_path):
    def add(name, password):
        call = ["accounts", "add", name, "--role", "analyst", "--ledger", str(tmp_path / "ledger")]
        return CliRunner().invoke(commands, call, input=f"{password}\n").exception

    accounts = Accounts(ledger.layout.folder)
    assert add("night-shift", PASSWORD) is None
    assert accounts.check("Night-Shift", PASSWORD).role == "analyst"
    assert "already" in str(add("NIGHT-SHIFT", PASSWORD))
    assert "12 characters" in str(add("other", ""))
    assert "cannot be a name" in str(add("root (admin)", PASSWORD))
    (file,) = accounts.folder.iterdir()
    assert [stat.S_IMODE(each.stat().st_mode) for each in (accounts.folder, file)] == [0o700, 0o600]
    assert PASSWORD.encode() not in file.read_bytes()
    assert b"$argon2id$" in file.read_bytes()
    ledger.back_up(tmp_path / "backup")
    others = [*(tmp_path / "backup").rglob("*"), *ledger.layout.folder.rglob("*")]
    assert not any(b"$argon2" in each.read_bytes() for each in others if each.is_file())
    accounts.folder.chmod(0o750)
    with pytest.raises(UserError, match="mode to 700"):
        accounts.all()


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ({"serve_host": "0.0.0.0"}, "only with TLS"),
        ({"serve_host": "::"}, "only with TLS"),
        ({"serve_url": PUBLIC}, "only with TLS"),
        ({"serve_host": "gcms"}, "IP address"),
        ({"serve_certificate": "c.pem"}, "both"),
        ({"serve_proxy": "127.0.0.1"}, "Set serve_url"),
        ({"serve_proxy": "127.0.0.1", "serve_url": "http://gcms.example.org"}, "with https"),
    ],
)
def test_no_password_may_cross_a_network_in_the_clear(settings, remedy):
    with pytest.raises(UserError, match=remedy):
        Address.of(Settings(**settings))


def test_only_the_declared_proxy_is_answered(ledger):
    address = Address.of(Settings(serve_proxy="192.0.2.7", serve_url=PUBLIC))
    client = create_app(ledger.layout.folder, None, address).test_client()

    def ask(peer="192.0.2.7", scheme="https", host="gcms.example.org"):
        headers = {"X-Forwarded-Proto": scheme, "X-Forwarded-For": "192.0.2.7", "Host": host}
        return client.get("/login", headers=headers, environ_base={"REMOTE_ADDR": peer})

    answer = ask()
    assert answer.status_code == 200
    assert "Secure" in answer.headers["Set-Cookie"]
    refused = ask(peer="192.0.2.8"), ask(scheme="http"), ask(host="localhost")
    assert [each.status_code for each in refused] == [403, 403, 400]


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl, to make a certificate")
def test_it_provides_tls_itself(ledger, tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    making = "openssl req -x509 -nodes -newkey ed25519 -subj /CN=test -addext"
    outputs = "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key
    subprocess.run([*making.split(), *outputs], check=True, capture_output=True)
    address = replace(Address.of(Settings(serve_certificate=certificate, serve_key=key)), port=0)
    app = create_app(ledger.layout.folder, None, address)
    with running(Server(app, address)) as port, socket() as silent:
        silent.connect(("127.0.0.1", port))
        https = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=certificate))
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), https)
        with opener.open(f"https://127.0.0.1:{port}/", timeout=8) as answer:
            assert "Strict-Transport-Security" in answer.headers
    with pytest.raises(UserError, match="PEM"):
        Server(app, replace(address, tls=(key, key)))


def test_the_command_serves_until_it_is_stopped(ledger):
    with socket() as free:
        free.bind(("127.0.0.1", 0))
        free.listen()
        call = "serve", "--port", str(free.getsockname()[1]), "--ledger", ledger.layout.folder
        with pytest.raises(UserError, match="another port"):
            flavorwatch(*call)
    command = [sys.executable, "-m", "flavorwatch", *call]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[1]
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as answer:
                assert b"Log in" in answer.read()
        finally:
            server.terminate()
    assert server.returncode == 0
