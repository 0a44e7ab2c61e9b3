// Generated from service/openapi.json by `python3 clients/codegen`. Do not edit.

package voxnav;

import java.util.Map;

/**
 * One block <code>at</code> a place, or all from <code>min</code> to <code>max</code>, both included. Each method gives
 * a changed copy.
 */
public final class Edit extends Fields {
    public Edit(String block) {
        super(Map.of("block", block));
    }

    private Edit(Map<String, ?> fields) {
        super(fields);
    }

    public Edit at(Vec at) {
        return with("at", at);
    }

    public Edit max(Vec max) {
        return with("max", max);
    }

    public Edit min(Vec min) {
        return with("min", min);
    }

    /** Any field, by its name in the HTTP API. */
    public Edit with(String name, Object value) {
        return new Edit(changed(name, value));
    }
}
