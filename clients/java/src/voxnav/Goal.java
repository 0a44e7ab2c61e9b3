// Generated from service/openapi.json by `python3 clients/codegen`. Do not edit.

package voxnav;

import java.util.List;
import java.util.Map;

/** Where a path is to end. Each method gives a changed copy. */
public final class Goal extends Fields {
    public Goal(Vec to) {
        super(Map.of("to", to));
    }

    public Goal(List<Vec> to) {
        super(Map.of("to", to));
    }

    private Goal(Map<String, ?> fields) {
        super(fields);
    }

    /**
     * Beside <code>within</code>: the path ends only where the body's eyes see <code>to</code>, or the block that
     * holds it.
     */
    public Goal inSight(boolean inSight) {
        return with("inSight", inSight);
    }

    /** Makes any standing place within this distance of <code>to</code> a success. */
    public Goal within(double within) {
        return with("within", within);
    }

    /** Any field, by its name in the HTTP API. */
    public Goal with(String name, Object value) {
        return new Goal(changed(name, value));
    }
}
