package voxnav;

import java.util.HashMap;
import java.util.Map;

/**
 * Where a query goes.
 *
 * @param path below the world's own; the query's {@code id} takes the place of <code>{id}</code>
 * @param batched whether it is an {@code op} of a batch
 * @param listsMissing whether its answer names the chunks that it lacked
 */
record Route(String name, String method, String path, boolean batched, boolean listsMissing) {
    /** With its {@code op}, a query can also be listed in {@link Query#batch}. */
    Map<String, Object> withOp(Map<String, ?> fields) {
        var body = new HashMap<String, Object>(fields);
        if (batched) {
            body.put("op", name);
        }
        return body;
    }

    String pathOf(Map<String, Object> fields) {
        return path.replace("{id}", Http.encode(String.valueOf(fields.get("id"))));
    }
}
