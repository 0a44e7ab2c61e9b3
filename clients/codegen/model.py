"""The API in terms that every client's language has."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Scalar:
    kind: Literal["number", "integer", "string", "boolean", "false", "any"]


@dataclass(frozen=True)
class Vector:
    """Three numbers: a point, a block's cell, or a size or velocity, which has no origin."""

    kind: Literal["position", "block", "vector"]


@dataclass(frozen=True)
class Choice:
    values: tuple[str, ...]


@dataclass(frozen=True)
class ListOf:
    item: Type
    nullable_items: bool = False


@dataclass(frozen=True)
class MapOf:
    value: Type


@dataclass(frozen=True)
class Union:
    members: tuple[Type, ...]


@dataclass(frozen=True)
class Named:
    """An object or a choice, as `Api.types` defines it."""

    name: str


@dataclass(frozen=True)
class Field:
    name: str
    type: Type
    required: bool
    nullable: bool = False
    doc: str = ""


@dataclass(frozen=True)
class Object:
    """Its required fields come first, in the order in which a function takes them."""

    fields: tuple[Field, ...]
    doc: str = ""

    @property
    def required(self) -> list[Field]:
        return [field for field in self.fields if field.required]

    @property
    def optional(self) -> list[Field]:
        return [field for field in self.fields if not field.required]

    @property
    def extras(self) -> tuple[Field, ...]:
        """The optional fields of a request, other than its `options`."""
        return tuple(field for field in self.optional if field.name != "options")

    def field(self, name: str) -> Field | None:
        return next((field for field in self.fields if field.name == name), None)


Type = Scalar | Vector | Choice | ListOf | MapOf | Union | Named | Object


@dataclass(frozen=True)
class Call:
    """A route that a generated function calls. `path` is below the world's own, and `{id}` is a required field."""

    name: str
    doc: str
    method: str
    path: str
    request: Object
    answer: Named
    batched: bool
    """Whether it is an `op` of `/batch`."""
    lists_missing: bool
    """Whether its answer names the chunks that it lacked. If not, a client sends those nearby beforehand."""
    gist: Field | None
    """The one field of the answer that the function gives, if it does not give them all."""


@dataclass(frozen=True)
class Order:
    """A command of `/tick`, without its `agent` and `op`."""

    name: str
    doc: str
    request: Object
