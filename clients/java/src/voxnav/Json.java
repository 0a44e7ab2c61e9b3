package voxnav;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** JSON as maps, lists, strings, doubles, booleans and null. Bad text throws IllegalArgumentException. */
final class Json {
    private static final int DEEPEST = 64;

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

    /** A copy that the caller cannot change later. It also shows at once whether the value can be sent. */
    static Object copy(Object value) {
        return parse(write(value));
    }

    static String write(Object value) {
        var out = new StringBuilder();
        write(value, out);
        return out.toString();
    }

    private static void write(Object value, StringBuilder out) {
        if (value instanceof Number number && !Double.isFinite(number.doubleValue())) {
            // The server reads "Infinity" as a cost, and refuses the rest by name.
            quote(number.toString(), out);
        } else if (value == null || value instanceof Number || value instanceof Boolean) {
            out.append(value);
        } else if (value instanceof String string) {
            quote(string, out);
        } else if (value instanceof Vec vec) {
            write(List.of(vec.x(), vec.y(), vec.z()), out);
        } else if (value instanceof Options options) {
            write(options.fields(), out);
        } else if (value instanceof Section section) {
            write(section.fields(), out);
        } else if (value instanceof Map.Entry<?, ?> entry) {
            quote(entry.getKey().toString(), out);
            write(entry.getValue(), out.append(':'));
        } else if (value instanceof Map<?, ?> map) {
            join(map.entrySet(), out.append('{')).append('}');
        } else if (value instanceof Iterable<?> items) {
            join(items, out.append('[')).append(']');
        } else {
            throw new IllegalArgumentException("a " + value.getClass().getName() + " cannot be sent");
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
