"""The generated files of the Java client: builders for what is sent, and records for what is answered."""

import html
import re

from document import UNTYPED, Api
from model import Call, Choice, Field, ListOf, MapOf, Named, Object, Scalar, Type, Union, Vector
from text import NOTICE, block_comment, capitalised, listed, snake_case, source, wrapped

STEP = "    "
SCALARS = {"number": "double", "integer": "int", "string": "String", "boolean": "boolean", "any": "Object"}
BOXED = {"double": "Double", "int": "Integer", "long": "Long", "boolean": "Boolean"}
READERS = {"double": "Json::number", "int": "Json::integer", "long": "Json::whole", "Vec": "Vec::read"}
# The integers that may pass 2^31.
LONG = {"revision", "minRevision", "seed", "bytes", "seq", "last", "eventsAfter", "skipped"}
# Classes that are written by hand, and the types that only other clients need.
BY_HAND = {"Waypoint", "Section", "WorldSettings", "EventList", "KeptPath", "ActionName"}
KEYWORDS = {"class": "kind"}
COST = """
    /** Multiplies the distance covered under a label. Infinity forbids it. */
    public Options cost(String label, double cost) {
        var costs = new HashMap<>(Json.map(getOrDefault("costs", Map.of())));
        costs.put(label, cost);
        return with("costs", costs);
    }"""


def as_html(text: str) -> str:
    return re.sub("`([^`]*)`", r"<code>\1</code>", html.escape(text, quote=False)).replace("*/", "*&#47;")


def javadoc(text: str, indent: str) -> list[str]:
    return block_comment(as_html(text), indent)


def file_of(body: list[str]) -> str:
    text = "\n".join(body)
    used = [f"import java.util.{name};" for name in ("HashMap", "List", "Map") if re.search(rf"\b{name}[<.]", text)]
    used += ["import java.util.function.Function;"] if "Function<" in text else []
    return source([f"// {NOTICE}", "", "package voxnav;", "", *used, *([""] if used else []), *body])


def indented(lines: list[str]) -> list[str]:
    return [STEP + line if line else line for line in lines]


def scalar_name(kind: str, field: str) -> str:
    return "long" if kind == "integer" and field in LONG else SCALARS[kind]


def sent_names(type_: Type, field: str) -> list[str]:
    """The Java types that may be given for a field. Each gets an overload."""
    match type_:
        case Scalar(kind):
            return ["Path" if field == "path" else scalar_name(kind, field)]
        case Vector():
            return ["Vec"]
        case Choice():
            return ["String"]
        case ListOf(item):
            name = sent_names(item, field)[0]
            return [f"List<? extends {name}>" if name.startswith("Map") else f"List<{BOXED.get(name, name)}>"]
        case MapOf(Union()):
            return ["Map<String, ?>"]
        case MapOf(value):
            name = sent_names(value, field)[0]
            return [f"Map<String, {BOXED.get(name, name)}>"]
        case Union(members):
            return [name for member in members for name in sent_names(member, field)]
        case Named(name):
            return ["Map<String, ?>" if name in UNTYPED else name]
    raise ValueError(f"no Java type for {type_}")


def overloads(fields: list[Field]) -> list[list[str]]:
    lists: list[list[str]] = [[]]
    for field in fields:
        lists = [[*before, f"{name} {field.name}"] for before in lists for name in sent_names(field.type, field.name)]
    return lists


def fields_of(fields: list[Field], *first: str) -> str:
    return "Map.of(" + ", ".join([*first, *(f'"{field.name}", {field.name}' for field in fields)]) + ")"


def setters(name: str, whole: Object, least: dict[str, float] | None = None) -> list[str]:
    lines = []
    for field in whole.optional:
        value = f"atLeast({field.name}, {least[field.name]})" if least and field.name in least else field.name
        for [parameter] in overloads([field]):
            lines += ["", *javadoc(field.doc, 2 * STEP), f"        public {name} {field.name}({parameter}) {{"]
            lines += [f'            return with("{field.name}", {value});', "        }"]
    lines += [
        "",
        "        /** Any field, by its name in the HTTP API. */",
        f"        public {name} with(String name, Object value) {{",
        f"            return new {name}(changed(name, value));",
        "        }",
    ]
    return [line.removeprefix(STEP) for line in lines]


def builder(api: Api, name: str, whole: Object) -> list[str]:
    lines = [
        *javadoc(f"{whole.doc} Each method gives a changed copy.".strip(), ""),
        f"public final class {name} extends Fields {{",
    ]
    if not whole.required:
        lines += [
            "    /** With no field set. */",
            f"    public static final {name} DEFAULT = new {name}(Map.of());",
            "",
        ]
    for parameters in overloads(whole.required) if whole.required else []:
        lines += listed(f"    public {name}(", parameters, ") {", 2 * STEP)
        lines += [f"        super({fields_of(whole.required)});", "    }", ""]
    lines += [f"    private {name}(Map<String, ?> fields) {{", "        super(fields);", "    }"]
    if name == "Options":
        return [*lines, COST, *setters(name, whole, api.least_size), "}"]
    return [*lines, *setters(name, whole), "}"]


def enum(name: str, choice: Choice) -> list[str]:
    constants = ", ".join(snake_case(value).upper() for value in choice.values)
    return [f"/** The values of a field of the type <code>{name}</code>. */", f"public enum {name} {{ {constants} }}"]


def class_name(api: Api, function: str) -> str:
    """A nested class would hide a builder of the same name."""
    return capitalised(function) + ("Call" if capitalised(function) in api.sent else "")


def factories(api: Api, name: str, doc: str, request: Object, *first: str) -> list[str]:
    own = class_name(api, name)
    lines = []
    for parameters in overloads(request.required):
        lines += ["", *javadoc(doc, STEP)]
        lines += listed(f"    public static {own} {name}(", parameters, ") {", 2 * STEP)
        lines += [f"        return new {own}({fields_of(request.required, *first)});", "    }"]
    return lines


def subclass(api: Api, name: str, parent: str, request: Object, arguments: str) -> list[str]:
    own = class_name(api, name)
    lines = [f"/** Made by {{@link #{name}}}. */", f"public static final class {own} extends {parent} {{"]
    lines += [f"    private {own}(Map<String, ?> fields) {{", f"        super({arguments});", "    }"]
    return ["", *indented([*lines, *setters(own, request), "}"])]


def query_class(api: Api, call: Call) -> list[str]:
    answer, reader = answered(api, call.answer, "")
    if answer == call.answer.name:
        answer, reader = f"Answer.{answer}", f"Answer.{reader}"
    flags = f"{str(call.batched).lower()}, {str(call.lists_missing).lower()}"
    route = f'new Route("{call.name}", "{call.method}", "{call.path}", {flags})'
    return subclass(api, call.name, f"Query<{answer}>", call.request, f"fields, {route},\n{5 * STEP}{reader}")


def queries(api: Api) -> list[str]:
    lines = [
        "/** A query or another call, for {@link World#ask(Query)}. Each method of one gives a changed copy. */",
        "public abstract class Query<A> extends Fields {",
        "    final Route route;",
        "    final Function<Object, A> reader;",
        "",
        "    private Query(Map<String, ?> fields, Route route, Function<Object, A> reader) {",
        "        super(route.withOp(fields));",
        "        this.route = route;",
        "        this.reader = reader;",
        "    }",
    ]
    lines += [line for call in api.calls for line in factories(api, call.name, call.doc, call.request)]
    return [*lines, *(line for call in api.calls for line in query_class(api, call)), "}"]


def orders(api: Api) -> list[str]:
    lines = [
        "/** What an agent is to do, for {@link Agent#give}. Each method of one gives a changed copy. */",
        "public abstract class Order extends Fields {",
        "    private Order(Map<String, ?> fields) {",
        "        super(fields);",
        "    }",
    ]
    for order in api.orders:
        lines += factories(api, order.name, order.doc, order.request, f'"op", "{order.name}"')
    for order in api.orders:
        lines += subclass(api, order.name, "Order", order.request, "fields")
    return [*lines, "}"]


def answered(api: Api, type_: Type, field: str, depth: int = 0) -> tuple[str, str]:
    """The Java type of a value in an answer, and a function that reads it."""
    item = f"item{depth or ''}"
    match type_:
        case Scalar(kind) if kind != "false":
            name = scalar_name(kind, field)
            return name, READERS.get(name, f"{BOXED.get(name, name)}.class::cast")
        case Vector():
            return "Vec", READERS["Vec"]
        case Named("Waypoint"):
            return "Waypoint", "Waypoint::read"
        case Named(name) if name in UNTYPED or name in api.sent and isinstance(api.types[name], Object):
            return "Map<String, Object>", "Json::map"
        case Named(name) if isinstance(api.types[name], Object):
            return name, f"{name}::read"
        case Named() | Choice():
            return "String", "String.class::cast"
        case ListOf(inner) | MapOf(inner):
            name, reader = answered(api, inner, field, depth + 1)
            if isinstance(type_, ListOf):
                return f"List<{BOXED.get(name, name)}>", f"{item} -> Json.listOf({item}, {reader})"
            return f"Map<String, {BOXED.get(name, name)}>", f"{item} -> Json.mapOf({item}, {reader})"
        case Union(members) if Vector("position") in members:
            return "Object", f"{item} -> {item} instanceof List ? Vec.read({item}) : {item}"
    return "Object", "Object.class::cast"


def record(api: Api, name: str, whole: Object) -> list[str]:
    components, values, docs = [], [], []
    for field in whole.fields:
        java_name = KEYWORDS.get(field.name, field.name)
        type_name, reader = answered(api, field.type, field.name)
        may_be_null = field.nullable or not field.required
        components.append(f"{BOXED.get(type_name, type_name) if may_be_null else type_name} {java_name}")
        values.append(f'Json.field(fields, "{field.name}", {reader})')
        docs += [f"@param {java_name} {field.doc}{' May be null.' if may_be_null else ''}"] if field.doc else []
    comment = [
        line for text in [whole.doc or f"The schema `{name}`.", *docs] for line in wrapped(as_html(text), "     * ")
    ]
    return [
        "",
        "    /**",
        *comment,
        "     */",
        *listed(f"    public record {name}(", components, ") {", 2 * STEP),
        f"        static {name} read(Object wire) {{",
        "            var fields = Json.map(wire);",
        *listed(f"            return new {name}(", values, ");", 2 * STEP),
        "        }",
        "    }",
    ]


def answers(api: Api) -> list[str]:
    lines = ["/** What the server answers. */", "public final class Answer {", "    private Answer() { }"]
    for name, type_ in api.types.items():
        if isinstance(type_, Object) and name in api.answered - api.sent - BY_HAND:
            lines += record(api, name, type_)
    return [*lines, "}"]


def files(api: Api) -> dict[str, str]:
    bodies = {"Query": queries(api), "Order": orders(api), "Answer": answers(api)}
    bodies["Goal"] = builder(api, "Goal", Object(api.goal.fields, "Where a path is to end."))
    for name in sorted(api.sent - BY_HAND):
        type_ = api.types[name]
        bodies[name] = enum(name, type_) if isinstance(type_, Choice) else builder(api, name, type_)
    return {f"java/src/voxnav/{name}.java": file_of(body) for name, body in bodies.items()}
