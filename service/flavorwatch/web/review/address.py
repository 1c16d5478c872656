"""Where the server listens, and by which names it may be asked."""

from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from flavorwatch.errors import UserError
from flavorwatch.settings import Settings

_THIS_COMPUTER = frozenset({"localhost", "127.0.0.1", "::1"})


@dataclass(frozen=True)
class Address:
    """`url` is what people type. `tls` is a certificate and its key."""

    host: str
    port: int
    url: str
    names: frozenset[str]
    tls: tuple[Path, Path] | None = None
    proxy: IPv4Address | IPv6Address | None = None

    @property
    def is_encrypted(self) -> bool:
        return bool(self.tls or self.proxy)

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """Refuse any settings under which a password could cross a network unencrypted."""
        host = _ip("serve_host", settings.serve_host)
        proxy = _ip("serve_proxy", settings.serve_proxy) if settings.serve_proxy else None
        certificate, key, url = settings.serve_certificate, settings.serve_key, settings.serve_url
        if bool(certificate) != bool(key):
            raise UserError("TLS needs both serve_certificate and serve_key. Set the other too.")
        tls = (certificate, key) if certificate and key else None
        if (url or not host.is_loopback) and not (tls or proxy):
            raise UserError(
                "Other computers may be served only with TLS. In the configuration, set "
                "serve_certificate and serve_key, or name a proxy that provides TLS in serve_proxy."
            )
        if url or proxy or not host.is_loopback:
            url = _public(url or "")
            names = frozenset({str(urlsplit(url).hostname)})
        else:
            shown = f"[{host}]" if host.version == 6 else host
            url = f"{'https' if tls else 'http'}://{shown}:{settings.serve_port}"
            names = _THIS_COMPUTER | {str(host)}
        return cls(str(host), settings.serve_port, url, names, tls, proxy)


def _ip(key: str, text: str) -> IPv4Address | IPv6Address:
    try:
        return ip_address("127.0.0.1" if text == "localhost" else text)
    except ValueError:
        raise UserError(f"{key} is {text!r}. Give an IP address, such as 127.0.0.1.") from None


def _public(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme == "https" and parts.hostname and parts.path in ("", "/"):
            return url.rstrip("/")
    except ValueError:
        pass
    raise UserError(
        "Set serve_url to the address that people type, with https and no path, such as "
        '"https://gcms.example.org".'
    )
