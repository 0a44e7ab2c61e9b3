"""Reads the OpenAPI document into the model."""

from dataclasses import replace
from typing import Any

from model import Call, Choice, Field, ListOf, MapOf, Named, Object, Order, Scalar, Type, Union, Vector

Schema = dict[str, Any]

WORLD = "/v1/worlds/{world}"
# The clients have classes of these names, or the languages do.
RENAMED = {"Agent": "AgentReading", "World": "WorldState", "Steering": "SteeringWeights", "File": "WorldFile"}
# Each is many objects in one. A client gives them as plain JSON.
UNTYPED = {"Query", "BatchResult", "Command"}
# What the functions that are written by hand take and give.
SENT = ["Options", "AgentBody", "Part", "Link", "Model", "WorldSettings", "Section"]
ANSWERED = ["TickAnswer", "WorldList", "EventList", "KeptPath", "Written"]
# The fields that those functions know. A new one has to be added to each client, and then here.
KNOWN_FIELDS = {
    "TickRequest": {"ticks", "changedOnly", "agents", "positions", "commands", "edits", "parts", "links"},
    "WorldSettings": {"blocks", "missingChunks"},
    "ComputeKept": {"from", "to", "within", "inSight", "epoch", "minRevision"},
    "Repro": {"from", "to", "within", "inSight", "options", "margin"},
    "NewPath": {"options"},
}
GISTS = {"find": "corners", "isReachable": "reachable", "randomPointNear": "point"}


def without(whole: Object, *names: str) -> Object:
    return replace(whole, fields=tuple(field for field in whole.fields if field.name not in names))


def is_nullable(schema: Schema) -> bool:
    kinds = schema.get("type", [])
    return "null" in kinds or any(map(is_nullable, schema.get("oneOf", []) + schema.get("anyOf", [])))


def doc_of(schema: Schema) -> str:
    members = [schema, *schema.get("oneOf", [])]
    text = " ".join(next((member["description"] for member in members if "description" in member), "").split())
    return text if not text or text.endswith(".") else text + "."


class Api:
    """`by_hand` holds the ids of the operations that get no generated function."""

    def __init__(self, document: Schema, by_hand: set[str]) -> None:
        self._schemas: dict[str, Schema] = document["components"]["schemas"]
        self.types: dict[str, Object | Choice] = {}
        self._batched = {member["properties"]["op"]["enum"][0] for member in self._schemas["Query"]["anyOf"]}
        self.calls = [
            self._call(method.upper(), path.removeprefix(WORLD), operation)
            for path, methods in document["paths"].items()
            for method, operation in methods.items()
            if path.startswith(WORLD) and operation["operationId"] not in by_hand
        ]
        self.calls.sort(key=lambda call: call.name)
        self.orders = [self._order(member) for member in self._schemas["Command"]["oneOf"]]
        self.requests = {call.name: call.request for call in self.calls} | {o.name: o.request for o in self.orders}
        sent = [self._named(name) for name in SENT]
        answered = [self._named(name) for name in ANSWERED]
        self.goal = without(self.object(self._schemas["ComputeKept"]), "from", "epoch", "minRevision")
        """Where a path is to end: `to`, and the fields that qualify it."""
        self.sent = self._reached([*sent, *self.requests.values()])
        """The names of the types that requests hold."""
        self.answered = self._reached([*answered, *(call.answer for call in self.calls)])
        self.types = dict(sorted(self.types.items()))
        self.least_size = {
            name: self._schemas["Options"]["properties"][name]["minimum"] for name in ("radius", "height")
        }
        self._refuse_clashes()
        for name, known in KNOWN_FIELDS.items():
            if unknown := self._schemas[name]["properties"].keys() - known:
                raise ValueError(f"no client can send {sorted(unknown)} of {name}: see KNOWN_FIELDS")

    def named(self, name: str) -> Object:
        found = self.types[name]
        assert isinstance(found, Object), name
        return found

    def alternatives(self, name: str) -> list[Object]:
        """The objects that one of `UNTYPED` stands for."""

        def leaves(schema: Schema) -> list[Schema]:
            schema = self._resolved(schema)
            members = schema.get("anyOf") or schema.get("oneOf")
            return [leaf for member in members for leaf in leaves(member)] if members else [schema]

        return [self.object(leaf) for leaf in leaves(self._schemas[name])]

    def object(self, schema: Schema) -> Object:
        schema = self._resolved(schema)
        if "allOf" in schema:
            parts = [self.object(part) for part in schema["allOf"]]
            fields = list({field.name: field for part in parts for field in part.fields}.values())
            doc = doc_of(schema) or parts[0].doc
            return Object(tuple(sorted(fields, key=lambda field: not field.required)), doc)
        properties: dict[str, Schema] = schema.get("properties", {})
        required: list[str] = schema.get("required", [])
        names = required + [name for name in properties if name not in required]
        return Object(tuple(self._field(name, properties[name], name in required) for name in names), doc_of(schema))

    def _field(self, name: str, schema: Schema, required: bool) -> Field:
        return Field(name, self._type(schema), required, is_nullable(schema), doc_of(schema))

    def _resolved(self, schema: Schema) -> Schema:
        return self._resolved(self._schemas[schema["$ref"].split("/")[-1]]) if "$ref" in schema else schema

    def _named(self, name: str) -> Type:
        schema = self._schemas[name]
        if name in ("Position", "BlockPosition"):
            return Vector("position" if name == "Position" else "block")
        if name in UNTYPED:
            return Named(name)
        if not (schema.keys() & {"properties", "allOf", "enum"}):
            return self._type(schema)
        own = RENAMED.get(name, name.removeprefix("Stamped"))
        if own not in self.types:
            self.types[own] = Choice(tuple(schema["enum"])) if "enum" in schema else self.object(schema)
        return Named(own)

    def _type(self, schema: Schema) -> Type:
        if "$ref" in schema:
            return self._named(schema["$ref"].split("/")[-1])
        if alternatives := schema.get("oneOf") or schema.get("anyOf"):
            members = tuple(self._type(member) for member in alternatives if member.get("type") != "null")
            return members[0] if len(members) == 1 else Union(members)
        if "enum" in schema:
            return Scalar("false") if schema["enum"] == [False] else Choice(tuple(schema["enum"]))
        kinds = schema.get("type", "any")
        kind: Any = kinds if isinstance(kinds, str) else next(kind for kind in kinds if kind != "null")
        if kind == "array" and schema.get("minItems") == schema.get("maxItems") == 3:
            return Vector("vector")
        if kind == "array":
            return ListOf(self._type(schema["items"]), is_nullable(schema["items"]))
        if kind == "object":
            if "properties" in schema:
                raise ValueError(f"give this object a name in the document's components: {schema}")
            return MapOf(self._type(schema.get("additionalProperties") or {}))
        return Scalar(kind)

    def _call(self, method: str, path: str, operation: Schema) -> Call:
        name = operation["operationId"]
        body = operation.get("requestBody")
        request = self.object(body["content"]["application/json"]["schema"]) if body else Object(())
        if "{id}" in path:
            request = Object((Field("id", Scalar("string"), required=True), *request.fields))
        answer = self._type(operation["responses"]["200"]["content"]["application/json"]["schema"])
        assert isinstance(answer, Named), f"the answer of {name} needs a name in the document's components"
        fields = self.named(answer.name)
        return Call(
            name=name,
            doc=operation["summary"] + ".",
            method=method,
            path=path,
            request=request,
            answer=answer,
            batched=name in self._batched,
            # A ray from a threat stops at an unsent chunk, and the answer is a success that lacks nothing.
            lists_missing=name in self._batched and bool(fields.field("missing")) and not request.field("threat"),
            gist=fields.field(GISTS.get(name, "")),
        )

    def _order(self, schema: Schema) -> Order:
        whole = self.object(schema)
        op = whole.field("op")
        assert op is not None and isinstance(op.type, Choice)
        name = op.type.values[0]
        return Order(name, whole.doc or f"Gives the order `{name}` at the next tick.", without(whole, "agent", "op"))

    def _reached(self, roots: list[Type]) -> set[str]:
        names: set[str] = set()
        while roots:
            match roots.pop():
                case Named(name) if name in self.types and name not in names:
                    names.add(name)
                    roots.append(self.types[name])
                case Object(fields):
                    roots += [field.type for field in fields]
                case ListOf(inner) | MapOf(inner):
                    roots.append(inner)
                case Union(members):
                    roots += members
        return names

    def _refuse_clashes(self) -> None:
        """A function takes the options and its own optional fields in one table, so their names must differ."""
        options = {field.name for field in self.named("Options").fields}
        for name, request in self.requests.items():
            clashes = options & {field.name for field in request.optional}
            if clashes and request.field("options"):
                raise ValueError(f"{name} has a field with an option's name: {clashes}. Rename it, or see routes.json")
