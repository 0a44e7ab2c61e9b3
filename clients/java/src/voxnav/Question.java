package voxnav;

import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A query on its way through the session. */
final class Question {
    final CompletableFuture<Map<String, Object>> future = new CompletableFuture<>();
    /** Null if it asks nothing, and only waits for the writes before it. */
    final Map<String, Object> body;
    final Path path;
    /** Whether a thread of the client's waits for it, so that its answer need not go by the game's executor. */
    final boolean fromWithin;
    int retries;
    boolean settled;
    /** The answer so far, while the chunks that it lacked are being sent. */
    Map<String, Object> held;

    Question(Map<String, Object> body, Path path, boolean fromWithin) {
        this.body = body;
        this.path = path;
        this.fromWithin = fromWithin;
    }
}
