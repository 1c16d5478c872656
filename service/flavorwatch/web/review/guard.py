"""What every request passes before any page sees it, and what every answer carries."""

import secrets
from datetime import timedelta
from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Flask, Response, abort, request
from flask_wtf.csrf import CSRFProtect
from werkzeug.middleware.proxy_fix import ProxyFix

from flavorwatch.web.review.address import Address

SHIFT = timedelta(hours=12)
_HEADERS = {
    # Plotly writes styles of its own. No script runs but those that are served as files.
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
        "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def guard(app: Flask, address: Address) -> None:
    """Turn away other hosts' names and other sites' forms."""
    app.config.update(
        # It is never written down, so nobody can read it, and a restart logs everyone out.
        SECRET_KEY=secrets.token_bytes(),
        # Browsers share cookies between ports, on which other ledgers may be served.
        SESSION_COOKIE_NAME=f"{'__Host-' * address.is_encrypted}flavorwatch-{address.port}",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=address.is_encrypted,
        PERMANENT_SESSION_LIFETIME=SHIFT,
        WTF_CSRF_TIME_LIMIT=None,
        MAX_CONTENT_LENGTH=200_000,
    )
    if address.proxy:
        app.wsgi_app = ProxyFix(app.wsgi_app, x_host=1)  # type: ignore[method-assign]

    @app.before_request
    def check_the_way_in() -> None:
        if address.proxy:
            peer = ip_address(request.environ["werkzeug.proxy_fix.orig"]["REMOTE_ADDR"])
            if address.proxy not in (peer, getattr(peer, "ipv4_mapped", None)):
                abort(403, f"These pages are served through a proxy, at {address.url}.")
            if not request.is_secure:
                abort(403, "The proxy must provide TLS, and send X-Forwarded-Proto: https.")
        elif "X-Forwarded-For" in request.headers or "Forwarded" in request.headers:
            abort(403, "This came through a proxy. Name it in the configuration's serve_proxy.")
        if _host_name() not in address.names:
            abort(400, f"These pages are at {address.url}, and answer to no other name.")
        if request.method == "POST" and not _is_from_this_site():
            abort(403, "This form is another site's, so nothing was changed.")

    CSRFProtect(app)

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        if address.is_encrypted:
            response.headers["Strict-Transport-Security"] = "max-age=31536000"
        return response


def _host_name() -> str | None:
    try:
        return urlsplit(f"//{request.host}").hostname
    except ValueError:
        return None


def _is_from_this_site() -> bool:
    """Believe a browser that says where a form was. The token is checked in any case."""
    return request.headers.get("Sec-Fetch-Site", "same-origin") == "same-origin"
