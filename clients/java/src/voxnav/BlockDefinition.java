// Generated from service/openapi.json by `python3 clients/codegen`. Do not edit.

package voxnav;

import java.util.List;
import java.util.Map;

/** Each method gives a changed copy. */
public final class BlockDefinition extends Fields {
    /** With no field set. */
    public static final BlockDefinition DEFAULT = new BlockDefinition(Map.of());

    private BlockDefinition(Map<String, ?> fields) {
        super(fields);
    }

    /**
     * Collision boxes as <code>[x0, y0, z0, x1, y1, z1]</code>, where the block's cell is 0 to 1. None if absent.
     */
    public BlockDefinition boxes(List<List<Double>> boxes) {
        return with("boxes", boxes);
    }

    public BlockDefinition climbable(boolean climbable) {
        return with("climbable", climbable);
    }

    /** Whether it is a closed door that opens by hand. Once open it has no boxes. */
    public BlockDefinition door(boolean door) {
        return with("door", door);
    }

    public BlockDefinition fluid(Fluid fluid) {
        return with("fluid", fluid);
    }

    public BlockDefinition hazard(boolean hazard) {
        return with("hazard", hazard);
    }

    /** Any field, by its name in the HTTP API. */
    public BlockDefinition with(String name, Object value) {
        return new BlockDefinition(changed(name, value));
    }
}
