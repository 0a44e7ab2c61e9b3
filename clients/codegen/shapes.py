"""Shapes: where in a request or an answer the values are that a client converts, such as positions."""

from document import UNTYPED, Api
from model import Field, ListOf, MapOf, Named, Object, Scalar, Type, Union, Vector

Shape = str | dict[str, "Shape"]
"""A kind of value, or shapes by field. The key `*` is every item of a list or map. Empty if nothing is converted."""

# The fields that count waypoints or targets, which Lua does from 1.
INDICES = {"target", "blocked", "start"}


def merged(shapes: list[Shape]) -> Shape:
    shapes = [shape for shape in shapes if shape]
    tables = [shape for shape in shapes if isinstance(shape, dict)]
    if len(tables) == len(shapes):
        keys = dict.fromkeys(key for table in tables for key in table)
        return {key: merged([table[key] for table in tables if key in table]) for key in keys}
    if any(shape != shapes[0] for shape in shapes):
        raise ValueError(f"one field has several shapes: {shapes}")
    return shapes[0]


def shape_of(api: Api, type_: Type, indices: bool = False) -> Shape:
    def of_field(field: Field) -> Shape:
        is_index = indices and field.name in INDICES and field.type == Scalar("integer")
        return "index" if is_index else of(field.type)

    def of(part: Type) -> Shape:
        match part:
            case Vector(kind) | ListOf(Vector(kind)):
                return kind
            case Named("Options"):
                return "options"
            case Named(name):
                return merged([of(each) for each in api.alternatives(name)]) if name in UNTYPED else of(api.types[name])
            case ListOf(inner) | MapOf(inner):
                return {"*": shape} if (shape := of(inner)) else {}
            case Union(members):
                return merged([of(member) for member in members])
            case Object(fields):
                return {field.name: shape for field in fields if (shape := of_field(field))}
        return {}

    return of(type_)


def routes(api: Api, indices: bool = False) -> dict[str, object]:
    """What the TypeScript and Lua clients need at run time to make each call."""
    return {
        call.name: {
            "method": call.method,
            "path": call.path,
            "batched": call.batched,
            "listsMissing": call.lists_missing,
            **request_of(api, call.request, indices),
            "answer": shape_of(api, call.answer, indices),
        }
        for call in api.calls
    }


def request_of(api: Api, request: Object, indices: bool = False) -> dict[str, object]:
    return {
        "optional": [field.name for field in request.extras],
        "request": shape_of(api, request, indices),
    }
