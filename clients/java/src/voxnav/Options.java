package voxnav;

import java.util.HashMap;
import java.util.Map;

/**
 * The body and its preferences. Each method gives a changed copy. The server rounds sizes, never in the body's
 * favour.
 */
public final class Options {
    /** A Minecraft player. */
    public static final Options DEFAULT = new Options(Map.of());

    /** The smallest body that the server takes. A smaller one fits wherever that does. */
    private static final double LEAST_RADIUS = 0.1;
    private static final double LEAST_HEIGHT = 0.5;

    private final Map<String, Object> fields;

    private Options(Map<String, Object> fields) {
        this.fields = fields;
    }

    /** Half the body's width. */
    public Options radius(double radius) {
        return with("radius", atLeast(radius, LEAST_RADIUS));
    }

    public Options height(double height) {
        return with("height", atLeast(height, LEAST_HEIGHT));
    }

    public Options jumpHeight(double jumpHeight) {
        return with("jumpHeight", jumpHeight);
    }

    public Options canJump(boolean canJump) {
        return with("canJump", canJump);
    }

    public Options canClimb(boolean canClimb) {
        return with("canClimb", canClimb);
    }

    public Options partial(boolean partial) {
        return with("partial", partial);
    }

    /** Multiplies the distance covered under a label. Infinity forbids it. */
    public Options cost(String label, double cost) {
        var costs = new HashMap<>(Json.map(fields.getOrDefault("costs", Map.of())));
        costs.put(label, cost);
        return with("costs", costs);
    }

    /** Any other option, by its name in the HTTP API. */
    public Options with(String name, Object value) {
        var changed = new HashMap<>(fields);
        changed.put(name, Json.copy(value));
        return new Options(changed);
    }

    Map<String, Object> fields() {
        return fields;
    }

    private static double atLeast(double size, double least) {
        return size > 0 ? Math.max(least, size) : size;
    }
}
