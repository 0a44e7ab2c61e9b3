// Generated from service/openapi.json by `python3 clients/codegen`. Do not edit.

package voxnav;

import java.util.List;
import java.util.Map;

/**
 * A rotated box. <code>position</code> is its centre, and <code>size</code> its sides before it is rotated. Each method
 * gives a changed copy.
 */
public final class Part extends Fields {
    public Part(Vec position, Vec size) {
        super(Map.of("position", position, "size", size));
    }

    private Part(Map<String, ?> fields) {
        super(fields);
    }

    /** Whether it is in the way; true if absent. */
    public Part collides(boolean collides) {
        return with("collides", collides);
    }

    /** The model whose modifier applies to it, which need not exist yet. */
    public Part model(String model) {
        return with("model", model);
    }

    public Part modifier(Modifier modifier) {
        return with("modifier", modifier);
    }

    public Part rotation(List<Double> rotation) {
        return with("rotation", rotation);
    }

    /** Any field, by its name in the HTTP API. */
    public Part with(String name, Object value) {
        return new Part(changed(name, value));
    }
}
