"""`moodgraph serve`."""

from typing import Annotated

import typer

from moodgraph.cli.model_choice import AnyLanguage, chosen_model
from moodgraph.cli.options import ModelName, ModelSettings, ScoringDevice, Threads
from moodgraph.server.limits import MOST_QUEUED_POSTS


def serve(
    model: ModelName = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[str, typer.Option(help="Any but a loopback address needs a token.")] = "127.0.0.1",
    token: Annotated[
        str | None,
        typer.Option(
            envvar="MOODGRAPH_TOKEN", help="The bearer token. The variable hides it from other users."
        ),
    ] = None,
    max_queue: Annotated[int, typer.Option(min=1, help="Posts that may wait at once.")] = MOST_QUEUED_POSTS,
    any_language: AnyLanguage = False,
    settings: ModelSettings = None,
    threads: Threads = None,
    device: ScoringDevice = "cpu",
) -> None:
    """Score and explain posts over HTTP, with a page to try one.

    Example: moodgraph serve --port 8000
    """
    from moodgraph.server.running import run

    scorer = chosen_model(model, any_language, settings, threads=threads, device=device)
    run(scorer, host, port, token, max_queue)
