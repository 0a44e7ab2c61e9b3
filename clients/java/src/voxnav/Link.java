// Generated from service/openapi.json by `python3 clients/codegen`. Do not edit.

package voxnav;

import java.util.Map;

/** A way between two points at any distance. Each method gives a changed copy. */
public final class Link extends Fields {
    public Link(Vec from, Vec to) {
        super(Map.of("from", from, "to", to));
    }

    private Link(Map<String, ?> fields) {
        super(fields);
    }

    /** Whether it also leads back; true if absent. */
    public Link bidirectional(boolean bidirectional) {
        return with("bidirectional", bidirectional);
    }

    /** What it costs in place of its length. The label's cost multiplies this. */
    public Link cost(double cost) {
        return with("cost", cost);
    }

    /** The label that sets its cost. */
    public Link label(String label) {
        return with("label", label);
    }

    /** Whether it puts an agent at the far end at once; false if absent. */
    public Link teleport(boolean teleport) {
        return with("teleport", teleport);
    }

    /** Any field, by its name in the HTTP API. */
    public Link with(String name, Object value) {
        return new Link(changed(name, value));
    }
}
