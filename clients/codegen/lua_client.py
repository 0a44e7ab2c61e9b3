"""The generated files of the Luanti mod."""

import json

from document import UNTYPED, Api
from model import Call, Choice, Field, ListOf, MapOf, Named, Object, Scalar, Type, Union, Vector
from shapes import INDICES, request_of, routes, shape_of
from text import NOTICE, Syntax, capitalised, source, wrapped

SYNTAX = Syntax(step="\t", list_brackets="{}", name_key="{} = ", string_key='["{}"] = ', padding="")


def type_name(type_: Type) -> str:
    match type_:
        case Scalar(kind):
            return kind
        case Vector():
            return "voxnav.Vector"
        case Choice(values):
            return "|".join(map(json.dumps, values))
        case ListOf(item, nullable):
            name = type_name(item) + ("|nil" if nullable else "")
            return f"({name})[]" if "|" in name else f"{name}[]"
        case MapOf(value):
            return f"table<string, {type_name(value)}>"
        case Union(members):
            return "|".join(map(type_name, members))
        case Named(name):
            return "table" if name in UNTYPED else f"voxnav.{name}"
    raise ValueError(f"no Lua type for {type_}")


def field_lines(field: Field) -> list[str]:
    counting = " Here it counts from 1." if field.name in INDICES and field.type == Scalar("integer") else ""
    mark = "" if field.required and not field.nullable else "?"
    return [*wrapped(field.doc + counting, "--- "), f"---@field {field.name}{mark} {type_name(field.type)}"]


def class_lines(name: str, whole: Object) -> list[str]:
    fields = [line for field in whole.fields for line in field_lines(field)]
    return [*wrapped(whole.doc, "--- "), f"---@class voxnav.{name}", *fields, ""]


def options_type(name: str, request: Object) -> str | None:
    """The type of the table that holds the options and the request's own optional fields."""
    if request.extras:
        return f"voxnav.{capitalised(name)}Parameters"
    return "voxnav.Options" if request.field("options") else None


def types(api: Api) -> str:
    lines = ["---@meta", f"-- {NOTICE}", ""]
    for name, type_ in api.types.items():
        if isinstance(type_, Choice):
            lines += [f"---@alias voxnav.{name}", *(f"---| {json.dumps(value)}" for value in type_.values), ""]
        elif name in api.sent | api.answered:
            lines += class_lines(name, type_)
    lines += class_lines("Goal", Object(api.goal.extras, "What counts as reaching a path's target."))
    for name, request in api.requests.items():
        if request.extras:
            parent = ": voxnav.Options" if request.field("options") else ""
            lines += class_lines(f"{capitalised(name)}Parameters{parent}", Object(request.extras))
    return source(lines)


def tables(api: Api) -> str:
    shapes = {name: shape_of(api, Named(name), True) for name in ("AgentBody", "TickAnswer", "Part", "Link", "Model")}
    value = {
        "least": api.least_size,
        "goal": [field.name for field in api.goal.optional],
        "routes": routes(api, True),
        "orders": {order.name: request_of(api, order.request, True) for order in api.orders},
        "shapes": shapes,
    }
    return source([f"-- {NOTICE}", "", f"return {SYNTAX.literal(value)}"])


def parameters(name: str, request: Object) -> dict[str, str]:
    found = {field.name: type_name(field.type) for field in request.required}
    if options := options_type(name, request):
        found["options"] = f"{options}?"
    return found


def function(doc: str, name: str, typed: dict[str, str], body: str) -> list[str]:
    annotations = [f"---@param {parameter} {type_}" for parameter, type_ in typed.items()]
    return ["", *wrapped(doc, "--- "), *annotations, f"function {name}({', '.join(typed)})", f"\t{body}", "end"]


def arguments(name: str, request: Object) -> str:
    fields = ", ".join(f"{field.name} = {field.name}" for field in request.required)
    return f'"{name}", {{{fields}}}, {"options" if options_type(name, request) else "nil"}'


def call_function(call: Call) -> list[str]:
    result = f"{call.gist.name}: {type_name(call.gist.type)}" if call.gist else f"answer: {type_name(call.answer)}"
    typed = parameters(call.name, call.request) | {"callback": f"fun({result}?, err: voxnav.Error?)"}
    gist = f', "{call.gist.name}"' if call.gist else ""
    return function(
        call.doc, f"voxnav.{call.name}", typed, f"call({arguments(call.name, call.request)}, callback{gist})"
    )


def functions(api: Api) -> str:
    lines = [f"-- {NOTICE}", "", "---@type voxnav.Call, voxnav.Give", "local call, give = ...", ""]
    lines += [
        "--- The orders of an agent. Each replaces the one before.",
        "---@class voxnav.Orders",
        "local Orders = {}",
    ]
    for call in api.calls:
        lines += call_function(call)
    for order in api.orders:
        typed = parameters(order.name, order.request)
        if "path" in typed:
            typed["path"] = "voxnav.Path"
        lines += function(
            order.doc, f"Orders:{order.name}", typed, f"give(self, {arguments(order.name, order.request)})"
        )
    return source([*lines, "", "return Orders"])


def files(api: Api) -> dict[str, str]:
    folder = "luanti/voxnav/generated"
    return {
        f"{folder}/types.d.lua": types(api),
        f"{folder}/tables.lua": tables(api),
        f"{folder}/functions.lua": functions(api),
    }
