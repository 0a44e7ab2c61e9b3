"""The generated files of the Python client."""

import json
import keyword

from document import UNTYPED, Api
from model import Call, Choice, Field, ListOf, MapOf, Named, Object, Scalar, Type, Union, Vector
from text import NOTICE, WIDTH, listed, snake_case, source, wrapped

SCALARS = {
    "number": "float",
    "integer": "int",
    "string": "str",
    "boolean": "bool",
    "false": "Literal[False]",
    "any": "Any",
}
STEP = "    "


def type_name(type_: Type, prefix: str = "") -> str:
    match type_:
        case Scalar(kind):
            return SCALARS[kind]
        case Vector():
            return f"{prefix}Position"
        case Choice(values):
            return f"Literal[{', '.join(map(json.dumps, values))}]"
        case ListOf(item, nullable):
            return f"Sequence[{type_name(item, prefix)}{' | None' if nullable else ''}]"
        case MapOf(value):
            return f"Mapping[str, {type_name(value, prefix)}]"
        case Union(members):
            return " | ".join(type_name(member, prefix) for member in members)
        case Named(name):
            return "Mapping[str, Any]" if name in UNTYPED else prefix + name
    raise ValueError(f"no Python type for {type_}")


def docstring(text: str, indent: str) -> list[str]:
    text = text.replace("\\", "\\\\")
    if len(f'{indent}"""{text}"""') <= WIDTH:
        return [f'{indent}"""{text}"""'] if text else []
    return [*wrapped(f'"""{text}', indent), f'{indent}"""']


def annotation(field: Field, answered: bool) -> str:
    name = type_name(field.type) + (" | None" if field.nullable and answered else "")
    return name if field.required else f"NotRequired[{name}]"


def typed_dict(name: str, whole: Object, answered: bool) -> list[str]:
    if any(keyword.iskeyword(field.name) for field in whole.fields):
        fields = [f'        "{field.name}": {annotation(field, answered)},' for field in whole.fields]
        return [f"{name} = TypedDict(", f'    "{name}",', "    {", *fields, "    },", ")", *docstring(whole.doc, "")]
    lines = [f"class {name}(TypedDict):", *docstring(whole.doc, STEP)]
    for field in whole.fields:
        lines += [f"    {field.name}: {annotation(field, answered)}", *docstring(field.doc, STEP)]
    return lines


def in_order_of_use(api: Api) -> list[str]:
    """Python needs a type to be defined before another names it."""
    ordered: dict[str, None] = {}

    def visit(type_: Type) -> None:
        match type_:
            case Named(name) if name in api.types and name not in ordered:
                visit(api.types[name])
                ordered[name] = None
            case Object(fields):
                for field in fields:
                    visit(field.type)
            case ListOf(inner) | MapOf(inner):
                visit(inner)
            case Union(members):
                for member in members:
                    visit(member)

    for name in sorted(api.sent | api.answered):
        visit(Named(name))
    return list(ordered)


def imports(body: list[str], module: str, names: list[str]) -> list[str]:
    text = "\n".join(line for line in body if '"""' not in line)
    used = [name for name in names if any(f"{name}{after}" in text for after in "[](),\n")]
    return [f"from {module} import {', '.join(used)}"] if used else []


def types(api: Api) -> str:
    body = ["Position = Sequence[float]", '"""x, y and z, in blocks; y is up. Answers hold lists."""', ""]
    body += [f"LEAST_SIZE = {json.dumps(api.least_size)}", '"""The smallest body that the server takes."""']
    for name in in_order_of_use(api):
        type_ = api.types[name]
        if isinstance(type_, Choice):
            body += ["", "", *listed(f"{name} = Literal[", [json.dumps(value) for value in type_.values], "]", STEP)]
        elif name == "Waypoint":
            # Requests may leave these out, but a client passes on those of answers.
            filled = [Field(f.name, f.type, f.name != "labels", f.nullable, f.doc) for f in type_.fields]
            body += ["", "", *typed_dict(name, Object(tuple(filled), type_.doc), answered=True)]
        else:
            body += ["", "", *typed_dict(name, type_, answered=name not in api.sent)]
    head = [
        '"""The JSON of requests and answers.',
        "",
        NOTICE,
        '"""',
        "",
        "from collections.abc import Mapping, Sequence",
    ]
    return source([*head, *imports(body, "typing", ["Any", "Literal", "NotRequired", "TypedDict"]), "", *body])


def parameter_name(field: Field, request: Object) -> str:
    """`from` is a keyword. What a body sets out from is its `start`, and what it flees is a `threat`."""
    if field.name != "from":
        return snake_case(field.name)
    return "threat" if isinstance(field.type, Union) and request.field("to") is None else "start"


def method(name: str, doc: str, request: Object, result: str, opening: str, closing: str, extra: str = "") -> list[str]:
    def typed(field: Field) -> str:
        return (
            f"{parameter_name(field, request)}: {'KeptPath' if field.name == 'path' else type_name(field.type, 'api.')}"
        )

    optional = [f"{typed(field)} | None = None" for field in request.extras]
    parameters = ["self", *map(typed, request.required)]
    parameters += ["options: api.Options | None = None"] if request.field("options") else []
    parameters += ["*", *optional] if optional else []
    fields = [f'"{field.name}": {parameter_name(field, request)}' for field in request.fields]
    return [
        *listed(f"    def {snake_case(name)}(", parameters, f") -> {result}:", STEP),
        *docstring(doc, 2 * STEP),
        *listed("        fields: Fields = {", fields, "}", STEP),
        f"        {opening}fields{closing}",
        *([f"        {extra}"] if extra else []),
    ]


def call_method(call: Call) -> list[str]:
    answer = type_name(call.answer, "api.")
    opening = f'answer: {answer} = yield from self._call("{call.method}", "{call.path}", '
    closing = ", lists_missing=True)" if call.lists_missing else ")"
    doc, result, last = call.doc, answer, "return answer"
    if call.gist:
        doc += f" It gives the answer's `{call.gist.name}`, which may be None."
        result, last = f"{type_name(call.gist.type, 'api.')} | None", f'return answer["{call.gist.name}"]'
    return ["", "    @io", *method(call.name, doc, call.request, f"Steps[{result}]", opening, closing, last)]


def methods(api: Api) -> str:
    body = [
        "class Calls(ABC):",
        '    """The queries and other calls of a world."""',
        "",
        "    @abstractmethod",
        "    def _call(self, method: str, route: str, fields: Fields, lists_missing: bool = False) -> Steps[Any]: ...",
    ]
    for call in api.calls:
        body += call_method(call)
    body += [
        "",
        "",
        "class Orders(ABC):",
        '    """The orders of an agent. Each replaces the one before."""',
        "",
        "    @abstractmethod",
        "    def _give(self, op: str, fields: Fields) -> None: ...",
    ]
    for order in api.orders:
        body += ["", *method(order.name, order.doc, order.request, "None", f'self._give("{order.name}", ', ")")]
    head = ['"""A method for each route and each order.', "", NOTICE, '"""', "", "from abc import ABC, abstractmethod"]
    head += imports(body, "collections.abc", ["Mapping", "Sequence"]) + imports(body, "typing", ["Any", "Literal"])
    head += ["", "from . import types as api", "from ._io import Fields, Steps, io", "from ._path import KeptPath"]
    return source([*head, "", "", *body])


def files(api: Api) -> dict[str, str]:
    return {"python/voxnav/types.py": types(api), "python/voxnav/_methods.py": methods(api)}
