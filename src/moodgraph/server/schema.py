"""The OpenAPI description of the routes, whose result fields follow the model's labels."""

from collections.abc import Sequence
from typing import Any

from moodgraph.scoring.results import TEXT_RESULTS, result_names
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


def description(labels: Sequence[str], version: str, guarded: bool) -> dict[str, Any]:
    result = _object(
        **{
            name: {"type": ["string" if name in TEXT_RESULTS else "number", "null"]}
            for name in result_names(labels)
        }
    )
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
            _object(texts=texts | {"examples": [["so good", "never again"]]}),
            _object(results={"type": "array", "items": result}),
        ),
        "/explain": _operation(
            "Each token's effect on the prediction, and the post's graph",
            _object(text={"type": "string", "examples": ["Lovely bikes, awful app"]}),
            _object(
                text={"type": "string"},
                prediction={"type": "string"},
                confidence={"type": "number"},
                probabilities={"type": "object", "additionalProperties": {"type": "number"}},
                tokens={"type": "array", "items": token},
                passages={"type": "integer"},
                graph={"type": "object"},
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
