"""The OpenAPI description of the routes, whose result fields follow the model's labels."""

from typing import Any

import polars as pl

from moodgraph.scoring.model import Model
from moodgraph.server.limits import MOST_BODY_BYTES, MOST_POSTS

_REFUSALS = {
    "401": "The bearer token is missing or wrong",
    "413": f"The body is over {MOST_BODY_BYTES:,} bytes",
    "422": "The body is not as described",
    "503": "The queue is full",
}


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _json(description: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"description": description, "content": {"application/json": {"schema": schema}}}


def _operation(summary: str, asked: dict[str, Any], answer: dict[str, Any]) -> dict[str, Any]:
    refused = {status: _json(why, _object(detail={"type": "string"})) for status, why in _REFUSALS.items()}
    return {
        "summary": summary,
        "requestBody": _json("The posts", asked) | {"required": True},
        "responses": {"200": _json("The answer", answer), **refused},
    }


def _with_optional(schema: dict[str, Any], **properties: Any) -> dict[str, Any]:
    return schema | {"properties": schema["properties"] | properties}


def _result(model: Model) -> dict[str, Any]:
    """The first task's fields are there unless `tasks` leaves it out; the others come on request."""
    targeted = any(task.takes_target for task in model.manifest.tasks)
    columns = model.query("all", target_column="target" if targeted else None).columns.schema
    fields = {
        name: {"type": ["string" if kind == pl.String else "number", "null"]}
        for name, kind in columns.items()
    }
    return {"type": "object", "properties": fields, "required": ["note"]}


def description(model: Model, version: str, guarded: bool) -> dict[str, Any]:
    text = {"type": "string"}
    names = {"type": ["string", "array"], "items": {"type": "string"}}
    tasks = names | {"description": f"Some of {', '.join(model.tasks)}; or all"}
    target = names | {"description": "NAME or NAME=ALIAS,ALIAS. There is a result for each post and target"}
    texts = {"type": "array", "items": {"type": ["string", "null"]}, "maxItems": MOST_POSTS}
    token = _object(
        token={"type": "string"},
        effect={"type": "number"},
        start={"type": "integer"},
        end={"type": "integer"},
    )
    operations = {
        "/score": _operation(
            "One result for each post, in order",
            _with_optional(
                _object(texts=texts),
                tasks=tasks,
                target=target,
                target_column=texts | {"description": "A target for each text"},
            )
            | {"examples": [{"texts": ["so good", "never again"]}]},
            _object(results={"type": "array", "items": _result(model)}),
        ),
        "/explain": _operation(
            "Each token's effect on the prediction, and the post's graph",
            _with_optional(
                _object(text={"type": "string"}), **dict.fromkeys(["task", "label", "target"], text)
            )
            | {"examples": [{"text": "Lovely bikes, awful app"}]},
            _object(
                text={"type": "string"},
                prediction={"type": "string"},
                confidence={"type": "number"},
                probabilities={"type": "object", "additionalProperties": {"type": "number"}},
                tokens={"type": "array", "items": token},
                passages={"type": "integer"},
                graph={"type": "object"},
                task={"type": "string"},
                label={"type": "string"},
                target={"type": ["string", "null"]},
                direction={"enum": ["ltr", "rtl"]},
            ),
        ),
    }
    health = _json("It is running", _object(status={"const": "ok"}, queued_posts={"type": "integer"}))
    return {
        "openapi": "3.1.0",
        "info": {"title": "moodgraph", "version": version},
        "paths": {path: {"post": operation} for path, operation in operations.items()}
        | {"/health": {"get": {"summary": "Needs no token", "security": [], "responses": {"200": health}}}},
        "components": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        "security": [{"token": []}] if guarded else [],
    }
