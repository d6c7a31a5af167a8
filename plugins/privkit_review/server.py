"""Serving the page on loopback, beside the thread that does the work."""

import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

import uvicorn

from privkit_review.guard import Guard
from privkit_review.review import Review
from privkit_review.routes import build_app

_LOOPBACK = "127.0.0.1"
_SECONDS_TO_CLOSE = 2


@contextmanager
def serving(review: Review, port: int) -> Iterator[str]:
    """Gives the page's address. Any free port stands in for one that cannot be had."""
    with _listen(port) as listener:
        token, port = secrets.token_urlsafe(24), listener.getsockname()[1]
        config = uvicorn.Config(
            Guard(build_app(review, token), token, port),
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="error",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_SECONDS_TO_CLOSE,
        )
        server = uvicorn.Server(config)
        thread = Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://{_LOOPBACK}:{port}/{token}/"
        finally:
            server.should_exit = True
            thread.join(2 * _SECONDS_TO_CLOSE)


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError:
        listener = socket.create_server((_LOOPBACK, 0))
    # Connections inherit this. Without it each small answer, such as a frame, waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
