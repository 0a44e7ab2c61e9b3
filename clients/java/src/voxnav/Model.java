// Generated from service/openapi.json by `python3 clients/codegen`. Do not edit.

package voxnav;

import java.util.Map;

/** Each method gives a changed copy. */
public final class Model extends Fields {
    /** With no field set. */
    public static final Model DEFAULT = new Model(Map.of());

    private Model(Map<String, ?> fields) {
        super(fields);
    }

    public Model modifier(Modifier modifier) {
        return with("modifier", modifier);
    }

    /** Any field, by its name in the HTTP API. */
    public Model with(String name, Object value) {
        return new Model(changed(name, value));
    }
}
