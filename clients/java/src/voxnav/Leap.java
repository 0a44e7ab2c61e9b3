package voxnav;

import java.util.Optional;
import voxnav.Steering.Bearing;
import voxnav.Steering.Gait;

/** Steers a long jump: the run-up, the takeoff and the flight. A short one needs none of it, and is taken in stride. */
final class Leap {
    /** The body takes off with this much of its rim on the ledge. Under a low ceiling an earlier jump falls short. */
    static final double FOOTHOLD = 0.01;
    /** A jump is long from this distance between its ends. */
    private static final double LONG = 1.6;
    /** How long a Minecraft player is in the air on the way to a floor of the same height, and to a higher one. */
    private static final double LEVEL_SECONDS = 0.5;
    private static final double RISING_SECONDS = 0.35;
    /**
     * A run-up starts this far before the body's rim leaves the ledge. A Minecraft player who sprints from there has a
     * last foothold after three ticks, and takes off a whole stride beyond it.
     */
    private static final double RUN_UP = 0.605;
    /** A body with momentum needs no run-up for a jump up to this long, if it is this near the line. */
    private static final double STANDING_JUMP = 3.4;
    private static final double ON_LINE = 0.02;
    /** The run-up begins once the body has been at its start for this long, or has tried to get there for this long. */
    private static final double SETTLE_SECONDS = 0.12;
    private static final double BACKING_SECONDS = 0.8;
    /** The body rejoins the line this far ahead. */
    private static final double LOOK_AHEAD = 0.8;
    /** In water a jump is a swim, this far above its higher end for each block to go, until {@code NEAR} is left. */
    private static final double GLIDE = 0.3;
    private static final double NEAR = 0.2;
    /** Speed for each block left to go. */
    private static final double BRAKE = 12;

    private enum Phase { BACKING, RUNNING, FLYING, LANDED }

    private final Waypoint waypoint;
    private final Gait gait;
    private final double pace;
    /** The height of the higher end. */
    private final double top;
    /** How far along the stretch the body's rim leaves the ledge. */
    private final double rim;
    private Phase phase;
    private double backed;
    private double settled;

    Leap(Vec from, Waypoint waypoint, Bearing way, Gait gait) {
        this.waypoint = waypoint;
        this.gait = gait;
        top = Math.max(from.y(), waypoint.position().y());
        pace = Math.max(gait.speed(), way.length() / (top > from.y() + 0.01 ? RISING_SECONDS : LEVEL_SECONDS));
        rim = gait.radius() / Math.max(Math.abs(way.dx()), Math.abs(way.dz()));
        boolean needsRunUp =
                gait.takeoff() == Walk.Takeoff.RIM && (way.length() > STANDING_JUMP || way.aside() > ON_LINE);
        phase = needsRunUp ? Phase.BACKING : Phase.RUNNING;
    }

    static boolean isLong(Waypoint waypoint, Bearing way) {
        return waypoint.action().equals("jump") && way.length() > LONG;
    }

    /** Whether the body is going away from the waypoint on purpose. */
    boolean isBacking() {
        return phase == Phase.BACKING;
    }

    /** Empty once the body has come down, wherever that is. */
    Optional<Move> steer(Vec at, boolean onGround, Bearing way, double seconds) {
        double brake = Math.min(BRAKE, 1 / seconds);
        if (phase == Phase.BACKING) {
            // No further back than its rim reaches, since nothing is known of the floor there.
            double start = way.length() + Math.max(0, Math.min(rim, RUN_UP - rim));
            double distance = Math.hypot(start - way.left(), way.aside());
            settled = distance <= ON_LINE ? settled + seconds : 0;
            backed += seconds;
            if (settled < SETTLE_SECONDS && backed < BACKING_SECONDS) {
                Vec velocity = head(at, way, start, settled > 0 ? 0 : Math.min(gait.speed(), distance * brake));
                return Optional.of(new Move(velocity.x(), velocity.z(), false, Move.Climb.NONE, waypoint));
            }
            phase = Phase.RUNNING;
        }
        boolean offLedge = gait.takeoff() == Walk.Takeoff.EDGE || way.length() - way.left() > rim - FOOTHOLD;
        if (phase == Phase.RUNNING && !onGround && offLedge) {
            phase = Phase.FLYING;
        } else if (phase == Phase.FLYING && onGround) {
            phase = Phase.LANDED;
        }
        if (phase == Phase.LANDED) {
            return Optional.empty();
        }

        boolean isLow = at.y() < (way.left() > NEAR ? top + GLIDE * way.left() : waypoint.position().y());
        double speed = Math.min(pace, Math.hypot(way.left(), way.aside()) * brake);
        Vec velocity = head(at, way, Math.max(0, way.left() - LOOK_AHEAD), speed);
        return Optional.of(Move.sprinting(velocity, phase == Phase.RUNNING ? offLedge : isLow, waypoint));
    }

    /** The velocity towards the place on the line at which so much is left. */
    private Vec head(Vec at, Bearing way, double left, double speed) {
        Vec to = waypoint.position();
        var aim = new Vec(to.x() - way.dx() * left - at.x(), 0, to.z() - way.dz() * left - at.z());
        return Vec.ZERO.plus(aim, speed / Math.max(aim.length(), 1e-9));
    }
}
