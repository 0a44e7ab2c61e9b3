package voxnav;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntConsumer;

/** A path that the server keeps and watches. Indices count from 0. Any thread may use it. */
public final class Path {
    /** Its id on the server, while it is kept there. The session sets it. */
    volatile String id;

    private final Session session;
    private final Options options;
    private final Signal blocked = new Signal();
    private final Signal unblocked = new Signal();
    private Status status = Status.NOT_COMPUTED;
    private List<?> waypoints = List.of();
    private Object target;
    private double revision;
    private int computing;
    private int progress;
    private int blockedAt = -1;
    private boolean destroyed;

    /** Something that happens to a waypoint. */
    public static final class Signal {
        private final List<IntConsumer> listeners = new CopyOnWriteArrayList<>();

        private Signal() { }

        /** Calls the listener with a waypoint's index each time. Running the result disconnects it. */
        public Runnable connect(IntConsumer listener) {
            listeners.add(listener);
            return () -> listeners.remove(listener);
        }
    }

    Path(Session session, Options options) {
        this.session = session;
        this.options = options;
    }

    /** Finds the way, keeps it, and starts the watch over. */
    public CompletableFuture<Status> compute(Vec from, Vec to) {
        return compute(from, new Goal(to));
    }

    /** The same, for a goal such as the nearest of several places. */
    public synchronized CompletableFuture<Status> compute(Vec from, Goal goal) {
        var answer = session.ask("compute", goal.changed("from", from), this);
        computing++;
        return answer.thenApply(fields -> Status.read(fields.get("status")));
    }

    public synchronized Status status() {
        return status;
    }

    /** The index of the target that it leads to, if its goal had a list. */
    public synchronized OptionalInt target() {
        return target == null ? OptionalInt.empty() : OptionalInt.of(Json.integer(target));
    }

    /** The first is the start. */
    public synchronized List<Waypoint> waypoints() {
        return waypoints.stream().map(Waypoint::read).toList();
    }

    /** The first blocked waypoint after {@code start}, or -1. */
    public synchronized CompletableFuture<Integer> checkOcclusion(int start) {
        if (waypoints.isEmpty()) {
            return CompletableFuture.completedFuture(-1);
        }
        return session.ask("checkOcclusion", Map.of("waypoints", waypoints, "start", start, "options", options), null)
                .thenApply(answer -> (int) Json.number(VoxnavException.unlessTooFar(answer.get("blocked"))));
    }

    /** The first waypoint that cannot be reached; or the next one, if the server has lost the path. */
    public Signal blocked() {
        return blocked;
    }

    /** That waypoint can be reached again, or another is the first blocked one. */
    public Signal unblocked() {
        return unblocked;
    }

    /** Says that the body has reached this waypoint, so that what happens behind it fires nothing. */
    public synchronized void progress(int index) {
        progress = index;
    }

    /** Ends the watch and frees the path on the server. */
    public synchronized void destroy() {
        destroyed = true;
        if (computing == 0) {
            session.release(this);
        }
    }

    Options options() {
        return options;
    }

    /** The answer is null if the query failed. */
    synchronized void computed(Map<String, Object> answer) {
        computing--;
        if (answer != null) {
            status = Status.read(answer.get("status"));
            waypoints = Json.list(answer.get("waypoints"));
            target = answer.get("target");
            revision = Json.number(answer.get("revision"));
            progress = 0;
            blockedAt = -1;
        }
        if (destroyed) {
            destroy();
        }
    }

    /** Gives the body's progress if the event lies behind it, so that the server needs telling. */
    OptionalInt hear(boolean isBlocked, int index, double seenIn) {
        synchronized (this) {
            if (seenIn <= revision || !isBlocked && index != blockedAt) {
                return OptionalInt.empty();
            } else if (isBlocked && index <= progress) {
                return OptionalInt.of(progress);
            }
        }
        setBlocked(isBlocked ? index : -1);
        return OptionalInt.empty();
    }

    void lose() {
        int next;
        synchronized (this) {
            next = progress + 1;
            if (computing > 0 || next >= waypoints.size()) {
                return;
            }
        }
        setBlocked(next);
    }

    /** Listeners run without the lock, as they may take locks of their own. */
    void setBlocked(int index) {
        List<Runnable> calls = new ArrayList<>();
        synchronized (this) {
            int before = blockedAt;
            blockedAt = index;
            if (before >= 0 && before != index && !destroyed) {
                unblocked.listeners.forEach(listener -> calls.add(() -> listener.accept(before)));
            }
            if (index >= 0 && before != index && !destroyed) {
                blocked.listeners.forEach(listener -> calls.add(() -> listener.accept(index)));
            }
        }
        calls.forEach(session::callBack);
    }
}
