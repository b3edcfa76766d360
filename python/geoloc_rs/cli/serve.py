"""`geoloc-rs serve`."""

import socket

import click

from geoloc_rs.cli import options
from geoloc_rs.cli.choices import LocatorOptions
from geoloc_rs.cli.command import Command
from geoloc_rs.cli.feed import warm_up
from geoloc_rs.cli.terminal import note
from geoloc_rs.support.extras import needs


@click.command(cls=Command)
@click.option(
    "--host", metavar="HOST", default="127.0.0.1", help="By default 127.0.0.1: only this machine."
)
@click.option(
    "--port",
    metavar="N",
    type=click.IntRange(0, 65535),
    default=8000,
    help="By default 8000; 0 takes any free one.",
)
@options.model
@options.locator
@options.jobs
def serve(host: str, port: int, choices: LocatorOptions) -> None:
    """Answer over HTTP: GET /locate?text=... or POST /locate {"texts": [...]}."""
    with needs("serve"):
        import uvicorn

    from geoloc_rs.server import create_app

    if not host:  # A socket would take it for every address.
        raise ValueError("--host is empty; name an address, or leave it out")
    predictor = choices.predictor()
    warm_up(predictor)
    # The access log would hold the text of every GET.
    config = uvicorn.Config(
        create_app(predictor), access_log=False, log_level="warning", timeout_graceful_shutdown=5
    )
    family, shown = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
    with socket.create_server((host, port), family=family) as listener:
        # Otherwise a reply's body waits 40 ms for the client to acknowledge its headers.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        note(f"listening on http://{shown}:{listener.getsockname()[1]}; Ctrl-C stops it")
        uvicorn.Server(config).run([listener])
