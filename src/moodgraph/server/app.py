"""The routes."""

import asyncio
import json
import logging
import traceback
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi_offline import FastAPIOffline

from moodgraph.errors import InputError
from moodgraph.scoring.model import Model
from moodgraph.server.batcher import Batcher
from moodgraph.server.bodies import read_posts, read_question
from moodgraph.server.guard import admit
from moodgraph.server.limits import MOST_HELD_BYTES, MOST_QUEUED_POSTS, Allowance, Hold, Refusal
from moodgraph.server.page import render_page
from moodgraph.server.schema import description

_POSTS_PER_EXPLANATION = 100  # about what one costs


def _refused(refusal: Refusal) -> Response:
    return JSONResponse({"detail": str(refusal)}, refusal.status, refusal.headers)


def create_app(model: Model, token: str | None = None, most_queued: int = MOST_QUEUED_POSTS) -> FastAPI:
    # The offline variant serves the documentation's scripts itself, instead of loading them from the web.
    silent = dict.fromkeys(["tracing", "metrics", "logs", "auto_configure"], False)
    app: FastAPI = FastAPIOffline(title="moodgraph", redoc_url=None, telemetry=silent)
    schema = description(model, version("moodgraph"), guarded=token is not None)
    app.openapi = lambda: schema  # type: ignore[method-assign]
    html = render_page(model)
    batcher, explainer = Batcher(model), ThreadPoolExecutor(1)
    queue, memory = Allowance(most_queued, "posts"), Allowance(MOST_HELD_BYTES, "bytes")

    async def score(request: Request, hold_bytes: Hold, hold_posts: Hold) -> str:
        posts = await read_posts(request, hold_bytes, model)
        hold_posts(posts.rows)
        rows = await batcher.score(posts) if posts.texts else []
        return f'{{"results":[{",".join(rows)}]}}'

    async def explain(request: Request, hold_bytes: Hold, hold_posts: Hold) -> str:
        question = await read_question(request, hold_bytes)
        hold_posts(_POSTS_PER_EXPLANATION)
        return json.dumps(await asyncio.wrap_future(explainer.submit(model.explain, **question)))

    def add(path: str, answer: Callable[[Request, Hold, Hold], Awaitable[str]]) -> None:
        async def route(request: Request) -> Response:
            try:
                admit(request, token)
                with memory.share() as hold_bytes, queue.share() as hold_posts:
                    return Response(
                        await answer(request, hold_bytes, hold_posts), 200, None, "application/json"
                    )
            except Refusal as refusal:
                return _refused(refusal)
            except InputError as error:
                return _refused(Refusal(422, str(error)))
            except Exception as error:
                # The place and the kind, without the message, which may quote a post.
                place = "".join(traceback.format_tb(error.__traceback__))
                logging.getLogger("uvicorn.error").error("%s in %s\n%s", type(error).__name__, path, place)
                return _refused(Refusal(500, "The server failed. Its log says where."))

        app.add_route(path, route, ["POST"])

    async def health(request: Request) -> Response:
        return JSONResponse({"status": "ok", "queued_posts": queue.used})

    async def page(request: Request) -> Response:
        return HTMLResponse(html)

    add("/score", score)
    add("/explain", explain)
    app.add_route("/health", health)
    app.add_route("/", page)
    return app
