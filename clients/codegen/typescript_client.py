"""The generated files of the TypeScript client."""

import json

from document import UNTYPED, Api
from model import Call, Choice, Field, ListOf, MapOf, Named, Object, Scalar, Type, Union, Vector
from shapes import request_of, routes, shape_of
from text import NOTICE, Syntax, block_comment, capitalised, listed, source

SYNTAX = Syntax(step="  ", list_brackets="[]", name_key="{}: ", string_key='"{}": ', padding=" ")
SCALARS = {"integer": "number", "any": "unknown"}
# src/types.ts has it, with the fields that every answer fills in.
BY_HAND = {"Waypoint"}


def type_name(type_: Type, prefix: str = "") -> str:
    match type_:
        case Scalar(kind):
            return SCALARS.get(kind, kind)
        case Vector():
            return "Point"
        case Choice(values):
            return " | ".join(map(json.dumps, values))
        case ListOf(item, nullable):
            name = type_name(item, prefix) + (" | null" if nullable else "")
            return f"({name})[]" if "|" in name else f"{name}[]"
        case MapOf(value):
            return f"Record<string, {type_name(value, prefix)}>"
        case Union(members):
            return " | ".join(type_name(member, prefix) for member in members)
        case Named(name):
            return "Record<string, unknown>" if name in UNTYPED else name if name in BY_HAND else prefix + name
    raise ValueError(f"no TypeScript type for {type_}")


def interface(name: str, whole: Object, nulls: bool, extends: str = "") -> list[str]:
    lines = [*block_comment(whole.doc, ""), f"export interface {name}{extends} {{"]
    for field in whole.fields:
        null = " | null" if field.nullable and nulls else ""
        lines += block_comment(field.doc, "  ")
        lines.append(f"  {field.name}{'' if field.required else '?'}: {type_name(field.type)}{null};")
    return [*lines, "}", ""]


def options_type(name: str, request: Object) -> str | None:
    """The type of a function's last argument, which holds the options and the request's own optional fields."""
    if request.extras:
        return f"{capitalised(name)}Parameters"
    return "Options" if request.field("options") else None


def schema(api: Api) -> str:
    lines = [f"// {NOTICE}", "", 'import type { Point, Waypoint } from "../types.js";', ""]
    for name, type_ in api.types.items():
        if isinstance(type_, Choice):
            line = f"export type {name} = {type_name(type_)};"
            lines += [line if len(line) <= 120 else line.replace(" = ", " =\n  | ").replace('" | ', '"\n  | '), ""]
        elif name in (api.sent | api.answered) - BY_HAND:
            lines += interface(name, type_, nulls=name not in api.sent)
    lines += interface("Goal", Object(api.goal.extras, "What counts as reaching a path's target."), False)
    for name, request in api.requests.items():
        if own := request.extras:
            extends = " extends Options" if request.field("options") else ""
            lines += interface(f"{capitalised(name)}Parameters", Object(own), False, extends)
    return source(lines)


def tables(api: Api) -> str:
    def constant(doc: str, name: str, value: object, tail: str = "") -> list[str]:
        opening = f"export const {name} = "
        return [f"/** {doc} */", f"{opening}{SYNTAX.literal(value, taken=len(opening + tail))}{tail};", ""]

    orders = {order.name: request_of(api, order.request) for order in api.orders}
    shapes = {name: shape_of(api, Named(name)) for name in ("AgentBody", "TickAnswer")}
    return source(
        [f"// {NOTICE}", "", 'import type { Form, Route, Shape } from "../wire.js";', ""]
        + constant("The smallest body that the server takes.", "LEAST", api.least_size)
        + constant("The fields of a `Goal`.", "GOAL", [field.name for field in api.goal.optional])
        + constant("The routes of the generated methods.", "ROUTES", routes(api), " satisfies Record<string, Route>")
        + constant("The commands of a tick.", "ORDERS", orders, " satisfies Record<string, Form>")
        + constant("What the agents' own calls convert.", "SHAPES", shapes, " satisfies Record<string, Shape>")
    )


def parameter(field: Field, is_order: bool) -> str:
    return f"{field.name}: {'Path' if is_order and field.name == 'path' else type_name(field.type, 'api.')}"


def signature(name: str, request: Object, result: str, is_order: bool = False) -> list[str]:
    parameters = [parameter(field, is_order) for field in request.required]
    if options := options_type(name.removeprefix("async "), request):
        parameters.append(f"options?: api.{options}")
    return listed(f"  {name}(", parameters, f"): {result} {{", "  ")


def arguments(name: str, request: Object) -> str:
    fields = ", ".join(field.name for field in request.required)
    return f'"{name}", {f"{{ {fields} }}" if fields else "{}"}' + (", options" if options_type(name, request) else "")


def call_method(call: Call) -> list[str]:
    answer = type_name(call.answer, "api.")
    given = arguments(call.name, call.request)
    if call.gist:
        doc = f"{call.doc} It gives the answer's `{call.gist.name}`, which may be `null`."
        head = signature(f"async {call.name}", call.request, f"Promise<{type_name(call.gist.type, 'api.')} | null>")
        body = f"    return (await this.call<{answer}>({given})).{call.gist.name};"
    else:
        doc = call.doc
        head = signature(call.name, call.request, f"Promise<{answer}>")
        body = f"    return this.call({given});"
    return ["", *block_comment(doc, "  "), *head, body, "  }"]


def methods(api: Api) -> str:
    lines = [
        f"// {NOTICE}",
        "",
        'import type { Path } from "../path.js";',
        'import type { Point, Waypoint } from "../types.js";',
        'import type * as api from "./schema.js";',
        "",
        "/** The queries and other calls of a `World`. */",
        "export abstract class Calls {",
        "  protected abstract call<Answer>(name: string, fields: object, options?: object): Promise<Answer>;",
    ]
    for call in api.calls:
        lines += call_method(call)
    lines += [
        "}",
        "",
        "/** The orders of an `Agent`. Each replaces the one before. */",
        "export abstract class Orders {",
        "  protected abstract give(op: string, fields: object, options?: object): void;",
    ]
    for order in api.orders:
        lines += ["", *block_comment(order.doc, "  "), *signature(order.name, order.request, "void", is_order=True)]
        lines += [f"    this.give({arguments(order.name, order.request)});", "  }"]
    return source([*lines, "}"])


def files(api: Api) -> dict[str, str]:
    folder = "typescript/src/generated"
    return {
        f"{folder}/schema.ts": schema(api),
        f"{folder}/tables.ts": tables(api),
        f"{folder}/methods.ts": methods(api),
    }
