package voxnav;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A point of a path. The other components describe the stretch that leads here.
 *
 * @param label the one that sets the stretch's cost; null on plain ground
 * @param labels all of them, the costliest first
 */
public record Waypoint(Vec position, String action, String label, List<String> labels) {
    /** With no other label. */
    public Waypoint(Vec position, String action, String label) {
        this(position, action, label, label == null ? List.of() : List.of(label));
    }

    static Waypoint read(Object wire) {
        var fields = Json.map(wire);
        return new Waypoint(Vec.read(fields.get("position")), (String) fields.get("action"),
                (String) fields.get("label"), Json.listOf(fields.get("labels"), String.class::cast));
    }

    Map<String, Object> fields() {
        var fields = new HashMap<>(Map.of("position", position, "action", action, "labels", labels));
        fields.put("label", label);
        return fields;
    }
}
