// Generated from service/openapi.json by `python3 clients/codegen`. Do not edit.

package voxnav;

import java.util.Map;

/** Each method gives a changed copy. */
public final class Modifier extends Fields {
    /** With no field set. */
    public static final Modifier DEFAULT = new Modifier(Map.of());

    private Modifier(Map<String, ?> fields) {
        super(fields);
    }

    /** The label of the ground in or on the part. */
    public Modifier label(String label) {
        return with("label", label);
    }

    /** Whether paths ignore the part although it collides. */
    public Modifier passThrough(boolean passThrough) {
        return with("passThrough", passThrough);
    }

    /** Any field, by its name in the HTTP API. */
    public Modifier with(String name, Object value) {
        return new Modifier(changed(name, value));
    }
}
