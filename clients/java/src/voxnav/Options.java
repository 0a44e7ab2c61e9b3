package voxnav;

import java.util.HashMap;
import java.util.Map;

/**
 * The body and its preferences. Each method gives a changed copy. The server rounds sizes to the nearest and
 * its promises hold for the rounded body, so they are rounded the safe way here.
 */
public final class Options {
    /** A Minecraft player. */
    public static final Options DEFAULT = new Options(Map.of());

    /** Sizes that passed through a float must not be rounded up by its error. */
    private static final double SLACK = 1e-4;

    private final Map<String, Object> fields;

    private Options(Map<String, Object> fields) {
        this.fields = fields;
    }

    /** Half the body's width, rounded up to 0.05. */
    public Options radius(double radius) {
        return with("radius", roundUp(radius, 20, 0.1));
    }

    /** Rounded up to 0.1. */
    public Options height(double height) {
        return with("height", roundUp(height, 10, 0.5));
    }

    /** Rounded down to 0.05. */
    public Options jumpHeight(double jumpHeight) {
        return with("jumpHeight", Math.floor(jumpHeight * 20 + SLACK) / 20);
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

    private static double roundUp(double size, int parts, double least) {
        return size > 0 ? Math.max(least, Math.ceil(size * parts - SLACK) / parts) : size;
    }
}
