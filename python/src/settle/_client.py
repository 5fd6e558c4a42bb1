"""A client for `settle serve`."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self
from urllib.parse import quote, urlencode

import urllib3

from ._binary import Json, SettleError, encode


class ServiceError(SettleError):
    """The service refused a call, which changed nothing. `status` is HTTP's."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"{message} ({status})")
        self.status = status


class Decision(NamedTuple):
    agent: str
    id: str
    action: list[float]
    choice: str | None


class Client:
    """Calls live learners. The token is SETTLE_TOKEN unless it is given. Threads may share a client."""

    def __init__(
        self,
        url: str = "http://127.0.0.1:8642",
        token: str | None = None,
        *,
        timeout: float = 30,
        certificate: str | None = None,
    ) -> None:
        token = token or os.environ.get("SETTLE_TOKEN")
        if not token:
            raise ValueError("give the token, which is in the server's data directory, or set SETTLE_TOKEN")
        self._url = url.rstrip("/")
        headers = {"Authorization": f"Bearer {token.strip()}", "Content-Type": "application/json"}
        # A POST is not sent again once it may have been read, so no decision is made twice.
        retries = urllib3.Retry(total=3, backoff_factor=0.1, redirect=False)
        self._pool = urllib3.PoolManager(
            headers=headers, timeout=timeout, retries=retries, maxsize=16, ca_certs=certificate
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.clear()

    def create(self, name: str, **settings: object) -> Json:
        """Makes an agent, unless it exists with these settings: actions or choices, learner, seed and so on."""
        return dict(self._request_json("PUT", _build_agent_path(name), settings))

    def agent(self, name: str) -> Json:
        return dict(self._request_json("GET", _build_agent_path(name)))

    def agents(self) -> Iterator[Json]:
        page = self._request_json("GET", "agents")
        yield from page["agents"]
        while "next" in page:
            page = self._request_json("GET", "agents?" + urlencode({"after": page["next"]}))
            yield from page["agents"]

    def delete(self, name: str) -> None:
        self._send_request("DELETE", _build_agent_path(name)).drain_conn()

    def decide(self, name: str, **body: object) -> Decision:
        """Asks for a decision, optionally in a context."""
        return _parse_decision(name, self._request_json("POST", f"{_build_agent_path(name)}/decisions", body))

    def report(self, decision: Decision, **feedback: object) -> str:
        """Sends a reward, cost or gradient, and returns the outcome."""
        path = f"{_build_agent_path(decision.agent)}/decisions/{quote(decision.id, safe='')}/feedback"
        return str(self._request_json("PUT", path, feedback)["outcome"])

    # In a batch some may fail while the others are applied, so errors are returned at their indices.

    def create_many(self, settings: Mapping[str, Json]) -> list[Json | ServiceError]:
        return self._call_batch("agents", [{"agent": name, **keys} for name, keys in settings.items()])

    def decide_many(self, requests: Iterable[str | Json]) -> list[Decision | ServiceError]:
        """Takes names, or bodies with the key agent."""
        bodies = [{"agent": request} if isinstance(request, str) else request for request in requests]
        replies = zip(bodies, self._call_batch("decisions", bodies), strict=True)
        return [r if isinstance(r, ServiceError) else _parse_decision(body["agent"], r) for body, r in replies]

    def report_many(self, reports: Iterable[tuple[Decision, Json]]) -> list[str | ServiceError]:
        bodies = [{"agent": decision.agent, "id": decision.id, **feedback} for decision, feedback in reports]
        replies = self._call_batch("feedback", bodies)
        return [r if isinstance(r, ServiceError) else r["outcome"] for r in replies]

    def backup(self, path: str | os.PathLike[str]) -> None:
        """Replaces the file only once the backup is complete."""
        response, partial = self._send_request("GET", "backup"), Path(f"{os.fspath(path)}.partial")
        with partial.open("wb") as file:
            shutil.copyfileobj(response, file)
        partial.replace(path)

    def _call_batch(self, kind: str, bodies: list[Json]) -> list[Json | ServiceError]:
        replies = self._request_json("POST", f"batch/{kind}", bodies)
        return [ServiceError(r["status"], r["error"]) if "error" in r else r for r in replies]

    def _request_json(self, method: str, path: str, body: object = None) -> Any:  # noqa: ANN401 (the caller knows its form)
        return self._send_request(method, path, body).json()

    def _send_request(self, method: str, path: str, body: object = None) -> urllib3.BaseHTTPResponse:
        text = None if body is None else encode(body).encode()
        response = self._pool.request(method, f"{self._url}/v1/{path}", body=text, preload_content=path != "backup")
        if response.status < 300:
            return response
        try:
            raise ServiceError(response.status, response.json()["error"])
        except (json.JSONDecodeError, KeyError):  # from a proxy
            raise ServiceError(response.status, response.reason or "") from None


def _build_agent_path(name: str) -> str:
    return "agents/" + quote(name, safe="")


def _parse_decision(agent: str, reply: Json) -> Decision:
    return Decision(agent, reply["id"], reply["action"], reply.get("choice"))
