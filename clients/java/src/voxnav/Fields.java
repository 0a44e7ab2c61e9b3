package voxnav;

import java.util.AbstractMap;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** A JSON object of a request, as a map that never changes. So it can stand wherever such a map is taken. */
public abstract class Fields extends AbstractMap<String, Object> {
    private final Map<String, Object> fields;

    Fields(Map<String, ?> fields) {
        this.fields = Collections.unmodifiableMap(Json.map(Json.copy(fields)));
    }

    /** A body below the server's least size fits wherever that does. */
    static double atLeast(double size, double least) {
        return size > 0 ? Math.max(least, size) : size;
    }

    final Map<String, Object> changed(String name, Object value) {
        var changed = new HashMap<>(fields);
        changed.put(name, value);
        return changed;
    }

    @Override
    public final Set<Entry<String, Object>> entrySet() {
        return fields.entrySet();
    }
}
