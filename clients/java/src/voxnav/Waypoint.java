package voxnav;

/** {@code action} and {@code label} describe the stretch that leads here. Plain ground has a null label. */
public record Waypoint(Vec position, String action, String label) {
    static Waypoint read(Object wire) {
        var fields = Json.map(wire);
        return new Waypoint(
                Vec.read(fields.get("position")), (String) fields.get("action"), (String) fields.get("label"));
    }
}
