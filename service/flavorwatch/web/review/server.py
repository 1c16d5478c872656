"""Running the review pages on Cheroot, a threaded server that can provide TLS itself."""

import logging
import signal
from collections.abc import Callable
from contextlib import suppress
from socket import socket
from ssl import SSLSocket
from typing import Any

from cheroot import wsgi
from cheroot.server import HTTPConnection
from cheroot.ssl.builtin import BuiltinSSLAdapter

from flavorwatch.errors import UserError
from flavorwatch.web.review.address import Address

log = logging.getLogger(__name__)

# Browsers open connections ahead of need, and each holds a thread for some seconds.
_THREADS = 24
_MOST_HEADER_BYTES = 64_000


class _Tls(BuiltinSSLAdapter):
    """Cheroot shakes hands in the thread that accepts, where one silent client stalls all."""

    def wrap(self, sock: socket) -> tuple[SSLSocket, dict[str, str]]:
        wrapped = self.context.wrap_socket(sock, server_side=True, do_handshake_on_connect=False)
        return wrapped, {"wsgi.url_scheme": "https", "HTTPS": "on"}


class _Connection(HTTPConnection):
    def communicate(self) -> bool:
        if isinstance(self.socket, SSLSocket):
            try:
                self.socket.do_handshake()
            except OSError:
                return False
        return bool(super().communicate())  # type: ignore[no-untyped-call]


class Server(wsgi.Server):
    """Listens from the moment that it is made."""

    ConnectionClass = _Connection

    def __init__(self, app: Callable[..., Any], address: Address) -> None:
        where = address.host, address.port
        super().__init__(where, app, _THREADS, "flavorwatch", request_queue_size=64)
        self.max_request_header_size = _MOST_HEADER_BYTES
        if address.tls:
            certificate, key = map(str, address.tls)
            try:
                self.ssl_adapter = _Tls(certificate, key, private_key_password="")
            except OSError as error:
                raise UserError(
                    f"Cannot use {certificate} with {key}: {error.strerror}. Both must be PEM "
                    "files that this user can read, and the key must have no passphrase."
                ) from error
        try:
            self.prepare()
        except OSError as error:
            raise UserError(
                f"Cannot listen on {address.host}, port {address.port}. If flavorwatch is not "
                "serving there already, choose another port with --port or serve_port."
            ) from error

    def run(self) -> None:
        """Answer until the process is told to end, and then finish the requests in hand."""
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            with suppress(KeyboardInterrupt):
                self.serve()
        finally:
            self.stop()

    def error_log(self, msg: str = "", level: int = logging.INFO, traceback: bool = False) -> None:
        log.log(level, "%s", msg, exc_info=traceback)
