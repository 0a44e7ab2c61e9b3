package voxnav;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * Takes one body to one place, and plans again when the way is blocked or the body is pushed off it. Use it
 * from one thread at a time.
 */
public final class Walk {
    /** Mishaps in a row, none with fewer waypoints left than the one before, that fail the walk. */
    private static final int MOST_MISHAPS = 4;
    private static final double RETRY_SECONDS = 1;

    /** The last three are final. {@code FAILED}: there is no way, the body keeps sticking, or see {@link #error}. */
    public enum State { PLANNING, WALKING, ARRIVED, FAILED, STOPPED }

    /** When the body jumps for a gap. */
    public enum Takeoff {
        /** As its centre leaves the ledge. This suits any physics, but falls short under a low ceiling. */
        EDGE,
        /** As the last of it does. This needs Minecraft's physics, where a body can still jump in that tick. */
        RIM
    }

    private final Path path;
    private final Goal to;
    private final double speed;
    private volatile boolean blocked;
    private State state = State.PLANNING;
    private Takeoff takeoff = Takeoff.EDGE;
    private boolean afloat;
    private boolean climbing;
    private CompletableFuture<Status> asking;
    private Steering steering;
    private Throwable error;
    private double pause;
    private int plans;
    private int mishaps;
    private int fewestLeft = Integer.MAX_VALUE;

    Walk(Path path, Goal to, double speed) {
        this.path = path;
        this.to = to;
        this.speed = speed;
        path.blocked().connect(index -> blocked = true);
    }

    /** Sets the takeoff for the paths to come; {@code EDGE} at first. Gives this walk. */
    public Walk takeoff(Takeoff value) {
        takeoff = value;
        return this;
    }

    /** Call it once a tick, with the tick's length in seconds. */
    public Move steer(Vec position, boolean onGround, double seconds) {
        if (state == State.WALKING && blocked) {
            fewestLeft = Integer.MAX_VALUE;
            state = State.PLANNING;
        }
        if (state == State.PLANNING) {
            plan(position, seconds);
        }
        if (state != State.WALKING) {
            return rest();
        }
        Optional<Move> move = steering.steer(position, onGround, seconds);
        path.progress(steering.reached());
        if (steering.hasArrived()) {
            end(State.ARRIVED);
        } else if (move.isEmpty()) {
            int left = path.waypoints().size() - steering.reached();
            mishaps = left < fewestLeft ? 1 : mishaps + 1;
            fewestLeft = Math.min(left, fewestLeft);
            state = State.PLANNING;
            if (mishaps >= MOST_MISHAPS) {
                end(State.FAILED);
            }
        }
        afloat = move.map(each -> each.y().isPresent()).orElse(afloat);
        climbing = move.map(each -> each.climb() != Move.Climb.NONE && !onGround).orElse(climbing);
        return move.orElseGet(this::rest);
    }

    /** A flyer that has nowhere to go stays where it is. Between plans a swimmer treads water, a climber holds on. */
    private Move rest() {
        if (climbing && state == State.PLANNING) {
            return Move.HOLD_ON;
        }
        Object mode = path.options().getOrDefault("mode", "walk");
        boolean hovers = !"walk".equals(mode) && !"swim".equals(mode);
        return hovers || afloat && state == State.PLANNING ? Move.HOVER : Move.STAND;
    }

    /** The index of the target that it is heading for, if it was given a list. */
    public OptionalInt target() {
        return path.target();
    }

    public State state() {
        return state;
    }

    /** How many paths it has been given. */
    public int plans() {
        return plans;
    }

    /** Why the last plan got no answer. A refusal fails the walk; an outage is waited out. */
    public Optional<Throwable> error() {
        return Optional.ofNullable(error);
    }

    public void stop() {
        if (state == State.PLANNING || state == State.WALKING) {
            end(State.STOPPED);
        }
    }

    private void end(State last) {
        state = last;
        path.destroy();
    }

    private void plan(Vec from, double seconds) {
        pause -= seconds;
        if (asking == null && pause <= 0) {
            blocked = false;
            asking = path.compute(from, to);
        }
        if (asking == null || !asking.isDone()) {
            return;
        }
        try {
            follow(asking.join());
        } catch (CompletionException failure) {
            error = failure.getCause();
            pause = RETRY_SECONDS;
            if (!(error instanceof VoxnavException why && (why.code().equals("unreachable") || why.status() >= 429))) {
                end(State.FAILED);
            }
        }
        asking = null;
    }

    private void follow(Status status) {
        var options = path.options();
        List<Waypoint> waypoints = path.waypoints();
        error = null;
        if (status == Status.SUCCESS || Boolean.TRUE.equals(options.get("partial")) && !waypoints.isEmpty()) {
            double radius = Json.number(options.getOrDefault("radius", 0.3));
            double stepHeight = Json.number(options.getOrDefault("stepHeight", 0.6));
            boolean aquatic = "aquatic".equals(options.get("mode"));
            steering = new Steering(waypoints, new Steering.Gait(speed, radius, stepHeight, takeoff, aquatic));
            state = State.WALKING;
            plans++;
        } else {
            end(State.FAILED);
        }
    }
}
