package voxnav;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;

/** JSON as maps, lists, strings, doubles, booleans and null. Bad text throws IllegalArgumentException. */
final class Json {
    private static final int DEEPEST = 64;
    private static final Pattern WORD_BREAK = Pattern.compile("_(.)");

    private final String text;
    private int at;

    private Json(String text) {
        this.text = text;
    }

    @SuppressWarnings("unchecked")
    static Map<String, Object> map(Object value) {
        return (Map<String, Object>) value;
    }

    static List<?> list(Object value) {
        return value == null ? List.of() : (List<?>) value;
    }

    static double number(Object value) {
        return ((Number) value).doubleValue();
    }

    static int integer(Object value) {
        return ((Number) value).intValue();
    }

    static long whole(Object value) {
        return ((Number) value).longValue();
    }

    static <T> T field(Map<String, Object> fields, String name, Function<Object, T> reader) {
        return unlessNull(fields.get(name), reader);
    }

    static <T> List<T> listOf(Object value, Function<Object, T> reader) {
        return list(value).stream().map(item -> unlessNull(item, reader)).toList();
    }

    static <T> Map<String, T> mapOf(Object value, Function<Object, T> reader) {
        Map<String, T> read = new LinkedHashMap<>();
        map(value).forEach((name, item) -> read.put(name, unlessNull(item, reader)));
        return Collections.unmodifiableMap(read);
    }

    private static <T> T unlessNull(Object value, Function<Object, T> reader) {
        return value == null ? null : reader.apply(value);
    }

    /** A copy in plain values, which the caller cannot change later. It also shows whether the value can be sent. */
    static Object copy(Object given) {
        Object value = plain(given);
        if (value instanceof Map<?, ?> map) {
            Map<String, Object> copy = new LinkedHashMap<>();
            map.forEach((name, item) -> copy.put(name.toString(), copy(item)));
            return copy;
        } else if (value instanceof Iterable<?> items) {
            List<Object> copy = new ArrayList<>();
            items.forEach(item -> copy.add(copy(item)));
            return copy;
        }
        return value;
    }

    /** The client's own types as JSON's, one level deep. */
    private static Object plain(Object value) {
        if (value == null || value instanceof Number || value instanceof Boolean || value instanceof String
                || value instanceof Map || value instanceof Iterable) {
            return value;
        } else if (value instanceof Vec vec) {
            return List.of(vec.x(), vec.y(), vec.z());
        } else if (value instanceof Section section) {
            return section.fields();
        } else if (value instanceof Waypoint waypoint) {
            return waypoint.fields();
        } else if (value instanceof Enum<?> constant) {
            return WORD_BREAK.matcher(constant.name().toLowerCase(Locale.ROOT))
                    .replaceAll(match -> match.group(1).toUpperCase(Locale.ROOT));
        } else if (value instanceof Path path) {
            return Optional.ofNullable(path.id).orElseThrow(
                    () -> new IllegalStateException("an agent can walk along a path only once it is computed"));
        }
        throw new IllegalArgumentException("a " + value.getClass().getName() + " cannot be sent");
    }

    static String write(Object value) {
        var out = new StringBuilder();
        write(value, out);
        return out.toString();
    }

    private static void write(Object given, StringBuilder out) {
        Object value = given instanceof Map.Entry ? given : plain(given);
        if (value instanceof Number number && !Double.isFinite(number.doubleValue())) {
            // The server reads "Infinity" as a cost, and refuses the rest by name.
            quote(number.toString(), out);
        } else if (value == null || value instanceof Number || value instanceof Boolean) {
            out.append(value);
        } else if (value instanceof String string) {
            quote(string, out);
        } else if (value instanceof Map.Entry<?, ?> entry) {
            quote(entry.getKey().toString(), out);
            write(entry.getValue(), out.append(':'));
        } else if (value instanceof Map<?, ?> map) {
            join(map.entrySet(), out.append('{')).append('}');
        } else {
            join((Iterable<?>) value, out.append('[')).append(']');
        }
    }

    private static StringBuilder join(Iterable<?> items, StringBuilder out) {
        String separator = "";
        for (Object item : items) {
            write(item, out.append(separator));
            separator = ",";
        }
        return out;
    }

    private static void quote(String string, StringBuilder out) {
        out.append('"');
        for (char character : string.toCharArray()) {
            if (character < ' ' || character == '"' || character == '\\') {
                out.append(String.format("\\u%04x", (int) character));
            } else {
                out.append(character);
            }
        }
        out.append('"');
    }

    static Object parse(String text) {
        var reader = new Json(text);
        try {
            return reader.value(0);
        } catch (IndexOutOfBoundsException cutShort) {
            throw new IllegalArgumentException("the JSON is cut short", cutShort);
        }
    }

    private Object value(int depth) {
        if (depth > DEEPEST) {
            throw new IllegalArgumentException("the JSON is nested too deeply");
        }
        if (take('{')) {
            Map<String, Object> map = new LinkedHashMap<>();
            while (!take('}')) {
                expect(map.isEmpty() || take(','));
                expect(take('"'));
                String key = string();
                expect(take(':'));
                map.put(key, value(depth + 1));
            }
            return map;
        }
        if (take('[')) {
            List<Object> list = new ArrayList<>();
            while (!take(']')) {
                expect(list.isEmpty() || take(','));
                list.add(value(depth + 1));
            }
            return list;
        }
        return take('"') ? string() : word();
    }

    private Object word() {
        int start = at;
        while (at < text.length() && ",]} \t\r\n".indexOf(text.charAt(at)) < 0) {
            at++;
        }
        String word = text.substring(start, at);
        return switch (word) {
            case "null" -> null;
            case "true", "false" -> Boolean.valueOf(word);
            default -> Double.valueOf(word);
        };
    }

    private String string() {
        var out = new StringBuilder();
        for (char character = text.charAt(at++); character != '"'; character = text.charAt(at++)) {
            if (character != '\\') {
                out.append(character);
            } else if (text.charAt(at++) == 'u') {
                out.append((char) Integer.parseInt(text, at, at + 4, 16));
                at += 4;
            } else {
                out.append("\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(text.charAt(at - 1))));
            }
        }
        return out.toString();
    }

    private boolean take(char wanted) {
        while (Character.isWhitespace(text.charAt(at))) {
            at++;
        }
        boolean found = text.charAt(at) == wanted;
        at += found ? 1 : 0;
        return found;
    }

    private void expect(boolean found) {
        if (!found) {
            throw new IllegalArgumentException("the JSON is malformed at " + at);
        }
    }
}
