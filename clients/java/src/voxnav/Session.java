package voxnav;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * The conversation with the server, on a thread of its own. It goes in rounds: chunks, then one batch of writes
 * and queries. So a query sees every write made before it, and whatever is asked meanwhile shares the next batch.
 */
final class Session {
    private static final int QUERIES_A_BATCH = 1024;
    private static final int POLL_MS = 100;
    private static final int RETRY_MS = 1000;
    /** How often one query is asked again, after new chunks. */
    private static final int MOST_RETRIES = 16;

    private final Http http;
    private final Mirror mirror;
    private final Uploader uploader;
    /** The body that creates the world; null if the server must have it. */
    private final Map<String, Object> settings;
    private final Thread thread = new Thread(this::run, "voxnav");
    private final Semaphore work = new Semaphore(0);
    private final Queue<Question> asked = new ConcurrentLinkedQueue<>();
    private final Queue<Path> released = new ConcurrentLinkedQueue<>();
    private final CompletableFuture<List<?>> closed = new CompletableFuture<>();
    private volatile boolean failing;
    private volatile Object epoch;
    private volatile int losses;

    // Only the session's thread uses these.
    private final List<Question> queries = new ArrayList<>();
    private final Map<Object, Path> paths = new HashMap<>();
    private Object lastEvent;

    Session(Uploader uploader, Map<String, Object> settings) {
        this.http = uploader.http();
        this.mirror = uploader.mirror();
        this.uploader = uploader;
        this.settings = settings;
        thread.setDaemon(true);
        thread.start();
    }

    CompletableFuture<Map<String, Object>> ask(String op, Map<String, ?> body, Path path) {
        var query = new Question(new HashMap<>(body), path, false);
        query.body.put("op", op);
        return enqueue(query);
    }

    CompletableFuture<Map<String, Object>> askFromWithin(Map<String, Object> body) {
        return enqueue(new Question(body, null, true));
    }

    /** Blocks until a query is answered; or, for null, until the writes made so far have arrived. */
    void await(Map<String, Object> body) {
        try {
            askFromWithin(body).join();
        } catch (CompletionException failure) {
            throw (RuntimeException) failure.getCause();
        }
    }

    private synchronized CompletableFuture<Map<String, Object>> enqueue(Question query) {
        if (closed.isDone()) {
            return CompletableFuture.failedFuture(VoxnavException.closed());
        }
        asked.add(query);
        work.release();
        return query.future;
    }

    /** Whether the server has every write made so far. */
    boolean isUpToDate() {
        return mirror.isDelivered() && epoch != null;
    }

    Object epoch() {
        return epoch;
    }

    /** How often the server has lost the world. */
    int losses() {
        return losses;
    }

    /** Says that the mirror has something to send. During an outage that waits for the next retry. */
    void wake() {
        if (!failing) {
            work.release();
        }
    }

    void release(Path path) {
        released.add(path);
        wake();
    }

    void close() {
        synchronized (this) {
            closed.complete(List.of());
        }
        work.release();
        try {
            if (Thread.currentThread() != thread) {
                thread.join(Http.TIMEOUT.toMillis());
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Runs the user's code where the user wants it. */
    void callBack(Runnable action) {
        Runnable guarded = () -> {
            try {
                action.run();
            } catch (RuntimeException error) {
                uploader.report().accept(error);
            }
        };
        try {
            uploader.executor().execute(guarded);
        } catch (RuntimeException rejected) {
            // A game that is shutting down takes no more tasks, and the futures must still complete.
            guarded.run();
        }
    }

    private void run() {
        for (boolean last = false; !last;) {
            try {
                work.tryAcquire(failing ? RETRY_MS : paths.isEmpty() ? Long.MAX_VALUE : POLL_MS, TimeUnit.MILLISECONDS);
            } catch (InterruptedException interrupted) {
                close();
            }
            work.drainPermits();
            last = closed.isDone();
            converse();
        }
        List.copyOf(paths.values()).forEach(this::delete);
    }

    private void converse() {
        try {
            while (!asked.isEmpty() || !queries.isEmpty() || !mirror.isSettled() || !paths.isEmpty()) {
                round();
                if (asked.isEmpty() && queries.isEmpty() && mirror.isSettled()) {
                    break;
                }
            }
            failing = false;
        } catch (RuntimeException error) {
            takeAsked();
            if (!failing && queries.isEmpty()) {
                uploader.report().accept(error);
            }
            failing = true;
            queries.forEach(query -> reject(query, error));
            queries.clear();
        }
    }

    private void takeAsked() {
        for (Question query = asked.poll(); query != null; query = asked.poll()) {
            queries.add(query);
        }
    }

    private void round() {
        // Queries are taken before writes, so none overtakes a write that came before it.
        takeAsked();
        if (epoch == null) {
            open();
        }
        try {
            for (Path path = released.poll(); path != null; path = released.poll()) {
                delete(path);
            }
            queries.stream().filter(query -> query.path != null).forEach(this::keepPath);
            while (mirror.hasStaleChunks()) {
                uploader.sendSome(closed);
            }
            uploader.readSuspects(closed);
            sendBatch();
        } catch (VoxnavException error) {
            if (!error.code().equals("noSuchWorld")) {
                throw error;
            }
            startOver();
        } finally {
            queries.removeIf(query -> query.settled);
            mirror.landed();
        }
    }

    private void open() {
        if (settings != null) {
            http.call("PUT", "", settings);
        }
        var answer = http.call("GET", "/events", null);
        epoch = answer.get("epoch");
        lastEvent = answer.get("last");
    }

    private void startOver() {
        epoch = null;
        losses++;
        mirror.startOver();
        List.copyOf(paths.values()).forEach(this::lose);
    }

    private void keepPath(Question query) {
        try {
            if (query.path.id == null) {
                String id = (String) http.call("POST", "/paths", Map.of("options", query.path.options())).get("id");
                query.path.id = id;
                paths.put(id, query.path);
            }
        } catch (VoxnavException error) {
            if (!error.isRefusal()) {
                throw error;
            }
            reject(query, error);
        }
    }

    private void delete(Path path) {
        String id = path.id;
        path.id = null;
        try {
            if (paths.remove(id) != null && !failing) {
                http.call("DELETE", "/paths/" + id, null);
            }
        } catch (VoxnavException ignored) {
            // It is gone already, or the server lets it expire.
        }
    }

    private void lose(Path path) {
        delete(path);
        path.lose();
    }

    private void sendBatch() {
        for (Question query : queries) {
            if (query.held != null && missing(query.held).stream().noneMatch(mirror::has)) {
                resolve(query, query.held);
            }
            if (query.path != null) {
                query.body.put("path", query.path.id);
            }
        }
        List<Question> due = queries.stream().filter(query -> !query.settled).limit(QUERIES_A_BATCH).toList();
        var bodies = due.stream().map(query -> query.body).filter(Objects::nonNull).toList();
        var answer = post(Map.of("queries", bodies, "eventsAfter", lastEvent));
        if (!epoch.equals(answer.get("epoch"))) {
            startOver();
            return;
        }
        var results = Json.list(answer.get("results")).iterator();
        for (Question query : due) {
            Map<String, Object> result = query.body == null ? new HashMap<>() : Json.map(results.next());
            result.put("revision", answer.get("revision"));
            settle(query, result);
        }
        lastEvent = answer.get("last");
        Json.list(answer.get("events")).forEach(event -> dispatch(Json.map(event)));
    }

    private Map<String, Object> post(Map<String, Object> questions) {
        List<Mirror.Write> writes = mirror.takeWrites();
        var body = Mirror.fields(writes);
        body.putAll(questions);
        try {
            uploader.sendModels(writes);
            try {
                return http.call("POST", "/batch", body);
            } catch (VoxnavException error) {
                if (!error.isRefusal()) {
                    throw error;
                }
                uploader.deliver(writes, some -> http.call("POST", "/batch", Mirror.fields(some)));
                return http.call("POST", "/batch", questions);
            }
        } catch (VoxnavException error) {
            mirror.restore(writes);
            throw error;
        }
    }

    private static List<Mirror.Place> missing(Map<String, Object> result) {
        return Json.list(result.get("missing")).stream().map(Json::list)
                .map(at -> new Mirror.Place((int) Json.number(at.get(0)), (int) Json.number(at.get(1)))).toList();
    }

    private void settle(Question query, Map<String, Object> result) {
        boolean mayRetry = query.retries++ < MOST_RETRIES;
        var problem = Json.map(result.get("error"));
        query.held = null;
        if (problem != null && mayRetry && query.path != null && "noSuchPath".equals(problem.get("code"))) {
            delete(query.path);
        } else if (problem != null) {
            reject(query, VoxnavException.read((int) Json.number(problem.get("status")), problem));
        } else if (mayRetry && uploader.source() != null && !missing(result).isEmpty()) {
            missing(result).forEach(mirror::offer);
            query.held = result;
        } else {
            resolve(query, result);
        }
    }

    private void resolve(Question query, Map<String, Object> result) {
        query.settled = true;
        if (query.path != null) {
            // At once, so that the path can tell which events are about its older waypoints.
            query.path.computed(result);
        }
        answer(query, () -> query.future.complete(result));
    }

    private void reject(Question query, RuntimeException error) {
        query.settled = true;
        if (query.path != null) {
            query.path.computed(null);
        }
        answer(query, () -> query.future.completeExceptionally(error));
    }

    private void answer(Question query, Runnable completion) {
        if (query.fromWithin) {
            completion.run();
        } else {
            callBack(completion);
        }
    }

    private void dispatch(Map<String, Object> event) {
        Path path = paths.get(event.get("path"));
        Object type = event.get("type");
        if ("reset".equals(type)) {
            List.copyOf(paths.values()).forEach(this::lose);
        } else if (path != null && "expired".equals(type)) {
            lose(path);
        } else if (path != null && ("blocked".equals(type) || "unblocked".equals(type))) {
            int index = (int) Json.number(event.get("index"));
            path.hear("blocked".equals(type), index, Json.number(event.get("revision")))
                    .ifPresent(progress -> tellProgress(path, progress));
        }
    }

    /** Progress costs a call of its own, so the server is told only when it matters. */
    private void tellProgress(Path path, int progress) {
        try {
            var answer = http.call("POST", "/paths/" + path.id + "/progress", Map.of("index", progress));
            path.setBlocked((int) Json.number(answer.get("blocked")));
        } catch (VoxnavException error) {
            lose(path);
        }
    }
}
