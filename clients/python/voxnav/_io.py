"""HTTP, blocking and async.

Each call is written once, as a generator that yields requests and is sent their answers. A driver makes the requests,
and `io` turns the generator into a plain method of a blocking class, or into a coroutine of an async one.
"""

import asyncio
import functools
import json
import math
import threading
from collections import defaultdict
from collections.abc import Callable, Coroutine, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar, overload

import httpx
import numpy as np

DEFAULT_URL = "http://127.0.0.1:7450"
TIMEOUT_SECONDS = 30.0

T = TypeVar("T")
P = ParamSpec("P")
Fields = dict[str, Any]


class VoxnavError(Exception):
    """A refusal, with the server's `status` and `code`; or status 0 and the code `unreachable`."""

    def __init__(self, status: int, code: str, detail: str) -> None:
        super().__init__(status, code, detail)
        self.status = status
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.detail} ({self.code})"

    @property
    def is_refusal(self) -> bool:
        """Whether the fault is in what was sent, so that sending it again cannot help."""
        return self.status in (400, 413)


@dataclass(frozen=True)
class Request:
    """`route` is below `/v1/worlds`. The server may take `wait` seconds on top of the timeout."""

    method: str
    route: str
    body: Fields | None = None
    wait: float = 0


@dataclass(frozen=True)
class Alone:
    """Runs `steps` while no other thread or task runs steps of the same `kind`."""

    kind: str
    steps: "Steps[Any]"


Steps = Generator[Request | Alone, Any, T]


def plain(value: Any) -> Any:
    """A copy in JSON's own types. NaN and infinity become text, which the server reads or refuses by name."""
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {name: plain(item) for name, item in value.items()}
    if isinstance(value, Sequence):
        return [plain(item) for item in value]
    raise TypeError(f"a {type(value).__name__} cannot be sent: {value!r}")


class Connection:
    """What both drivers share: how a request is written and how its answer is read."""

    def __init__(self, url: str, token: str | None, timeout: float) -> None:
        self._url = url.rstrip("/")
        self._timeout = timeout
        self._headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})

    def _arguments(self, request: Request) -> Fields:
        return {
            "method": request.method,
            "url": f"{self._url}/v1/worlds{request.route}",
            "content": None if request.body is None else json.dumps(request.body, separators=(",", ":")),
            "headers": self._headers,
            "timeout": self._timeout + request.wait,
        }

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except (httpx.RequestError, json.JSONDecodeError, UnicodeDecodeError) as error:
            raise VoxnavError(0, "unreachable", f"no answer from voxnav at {self._url}: {error!r}") from error

    @staticmethod
    def _read(response: httpx.Response) -> Any:
        if response.headers.get("Content-Type") == "application/gzip":
            return {"file": response.content}
        answer = response.json()
        if not response.is_success:
            raise VoxnavError(response.status_code, answer.get("code", ""), answer.get("detail", response.text))
        return answer


class Driver(Connection):
    def __init__(self, url: str, token: str | None, timeout: float) -> None:
        super().__init__(url, token, timeout)
        self.client = httpx.Client()
        self._locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def run(self, steps: Steps[T]) -> T:
        try:
            step = next(steps)
            while True:
                try:
                    answer = self._take(step)
                except VoxnavError as error:
                    step = steps.throw(error)
                else:
                    step = steps.send(answer)
        except StopIteration as end:
            result: T = end.value
            return result
        finally:
            steps.close()

    def _take(self, step: Request | Alone) -> Any:
        if isinstance(step, Alone):
            with self._locks[step.kind]:
                return self.run(step.steps)
        with self._reaching():
            return self._read(self.client.request(**self._arguments(step)))


class AsyncDriver(Connection):
    def __init__(self, url: str, token: str | None, timeout: float) -> None:
        super().__init__(url, token, timeout)
        self.client = httpx.AsyncClient()
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def run(self, steps: Steps[T]) -> T:
        try:
            step = next(steps)
            while True:
                try:
                    answer = await self._take(step)
                except VoxnavError as error:
                    step = steps.throw(error)
                else:
                    step = steps.send(answer)
        except StopIteration as end:
            result: T = end.value
            return result
        finally:
            steps.close()

    async def _take(self, step: Request | Alone) -> Any:
        if isinstance(step, Alone):
            async with self._locks[step.kind]:
                return await self.run(step.steps)
        with self._reaching():
            return self._read(await self.client.request(**self._arguments(step)))


class Blocking:
    _driver: Driver


class Awaiting:
    _driver: AsyncDriver


class io(Generic[P, T]):
    """Decorates a method that talks to the server."""

    def __init__(self, steps: Callable[Concatenate[Any, P], Steps[T]]) -> None:
        @functools.wraps(steps)
        def blocking(owner: Blocking, /, *args: P.args, **kwargs: P.kwargs) -> T:
            return owner._driver.run(steps(owner, *args, **kwargs))

        @functools.wraps(steps)
        async def awaiting(owner: Awaiting, /, *args: P.args, **kwargs: P.kwargs) -> T:
            return await owner._driver.run(steps(owner, *args, **kwargs))

        self._blocking: Any = blocking
        self._awaiting: Any = awaiting

    @overload
    def __get__(self, owner: None, kind: type) -> Self: ...
    @overload
    def __get__(self, owner: Blocking, kind: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, owner: Awaiting, kind: type) -> Callable[P, Coroutine[Any, Any, T]]: ...
    def __get__(self, owner: object, kind: type) -> Any:
        return (self._awaiting if issubclass(kind, Awaiting) else self._blocking).__get__(owner, kind)
