package voxnav;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Keeps a body on the line between waypoints. Paths graze corners and run along the edges of ledges, so the
 * body neither turns early nor aims past the next waypoint. The waypoints must be computed with {@code steps}.
 * The TypeScript and Luanti clients have the same follower, and clients/steering.json holds all three to it.
 */
final class Steering {
    /** A rise or fall over this has a waypoint on each side. A lesser one has none, whatever the body's step. */
    private static final double STEP = 0.6;
    /** How near a waypoint counts as on it, along the stretch and across it. */
    private static final double SHORT = 0.02;
    private static final double ASIDE = 0.2;
    /** The body rejoins the line this far ahead. */
    private static final double LOOK_AHEAD = 0.4;
    /** How far from a waypoint the body presses when it has yet to rise or fall to it. */
    private static final double PRESS = 0.1;
    /** A side of the body this near a block boundary is taken to graze, or barely overlap, a block. */
    private static final double GRAZE = 0.06;
    private static final double TOUCH = 0.005;
    /** A rise and fall, or a fall and rise, within this distance is a clipped corner, which a body slides past. */
    private static final double BLIP = 0.15;
    /** Speed for each block left to go: a body brakes at once on the ground, and slowly in the air. */
    private static final double BRAKE_ON_GROUND = 12;
    private static final double BRAKE_IN_AIR = 4;
    private static final double CRAWL = 0.5;
    /** A body jumps for a step when it is this near it. */
    private static final double JUMP_REACH = 0.8;
    /** Coming this much nearer the waypoint is progress. */
    private static final double GAIN = 0.05;
    /** In radians a second. */
    private static final double GROPE_RATE = 4;
    /** Without progress, a body steps sideways, then hops, then gropes round in a circle, and then gives up. */
    private static final double SNAG_SECONDS = 0.3;
    private static final double HOP_SECONDS = 0.6;
    private static final double GROPE_SECONDS = 1.2;
    private static final double LOST_SECONDS = 4;
    private static final double LOST_ASIDE = 1.5;
    /** A body with a step under {@code STEP} hops sooner, since it meets rises that no waypoint tells of. */
    private static final double EARLY_HOP_SECONDS = 0.18;
    /** A swimmer that goes down at this many times its speed has dived, and may plunge far below the line. */
    private static final double PLUNGE = 1.5;

    /** How a body moves. An {@code aquatic} one must keep its feet in the water. */
    record Gait(double speed, double radius, double stepHeight, Walk.Takeoff takeoff, boolean aquatic) {
        Gait {
            // The server keeps waypoints this far from walls: the radius in its steps of 0.05.
            radius = Math.ceil((radius - 0.001) * 20) / 20;
        }
    }

    /** A body's place relative to a stretch, as seen from above: its direction, what is left, how far beside it. */
    record Bearing(double dx, double dz, double length, double left, double aside) {
        static Bearing of(Vec from, Vec to, Vec at) {
            double length = Math.hypot(to.x() - from.x(), to.z() - from.z());
            double x = to.x() - at.x();
            double z = to.z() - at.z();
            if (length < 1e-6) {
                return new Bearing(0, 0, length, 0, Math.hypot(x, z));
            }
            double dx = (to.x() - from.x()) / length;
            double dz = (to.z() - from.z()) / length;
            return new Bearing(dx, dz, length, x * dx + z * dz, Math.abs(x * dz - z * dx));
        }
    }

    private final List<Waypoint> waypoints;
    /** Indices into the waypoints; {@code next} is an index into these. */
    private final List<Integer> kept = new ArrayList<>();
    private final Gait gait;
    /** The long jump that it is making, or null. */
    private Leap leap;
    private boolean plunged;
    private boolean sunk;
    private Bearing cameBy = new Bearing(0, 0, 0, 0, 0);
    private int next;
    private double nearest = Double.POSITIVE_INFINITY;
    private double height = Double.NEGATIVE_INFINITY;
    private double stalled;
    /** The side of the line to keep to after a snag, until this much of the stretch is left. */
    private double freeSide;
    private double sideUntil = Double.POSITIVE_INFINITY;

    Steering(List<Waypoint> waypoints, Gait gait) {
        this.waypoints = waypoints;
        this.gait = gait;
        for (int index = 0; index < waypoints.size(); index++) {
            dropBlipBefore(waypoints.get(index));
            kept.add(index);
        }
    }

    /** The last waypoint that the body has passed. */
    int reached() {
        return kept.get(Math.max(0, next - 1));
    }

    boolean hasArrived() {
        return next == kept.size();
    }

    /** Empty if the body has arrived, or is lost. */
    Optional<Move> steer(Vec at, boolean onGround, double seconds) {
        for (; !hasArrived(); next++) {
            Waypoint waypoint = waypoints.get(kept.get(next));
            Vec from = waypoints.get(reached()).position();
            Bearing way = Bearing.of(from, waypoint.position(), at);
            // The start has no stretch of its own, and is reached in the manner of the first one.
            if (Flight.isFree(next == 0 ? after() : waypoint)) {
                var flight = new Flight(from, waypoint, after(), stalled, gait.aquatic());
                Optional<Move> move =
                        flight.stroke(at, gait.speed(), seconds).map(velocity -> Move.free(velocity, waypoint));
                if (move.isPresent()) {
                    return isLost(at, waypoint, flight.aside(at), seconds) ? Optional.empty() : move;
                }
            } else if (!hasReached(waypoint, way, waypoint.position().y() - at.y(), onGround)) {
                if (leap == null && Leap.isLong(waypoint, way)) {
                    leap = new Leap(from, waypoint, way, gait);
                }
                return onFoot(at, onGround, waypoint, way, seconds);
            }
            leap = null;
            cameBy = way;
            nearest = Double.POSITIVE_INFINITY;
            sideUntil = Double.POSITIVE_INFINITY;
            stalled = 0;
        }
        return Optional.empty();
    }

    private Optional<Move> onFoot(Vec at, boolean onGround, Waypoint waypoint, Bearing way, double seconds) {
        if (leap != null && leap.isBacking()) {
            nearest = Double.POSITIVE_INFINITY;
        }
        if (isLost(at, waypoint, way.aside(), seconds)) {
            return Optional.empty();
        }
        return Optional.ofNullable(leap).flatMap(each -> each.steer(at, onGround, way, seconds))
                .or(() -> Optional.of(move(at, onGround, waypoint, way, seconds)));
    }

    /** The next waypoint but one, or null. */
    private Waypoint after() {
        return next + 1 < kept.size() ? waypoints.get(kept.get(next + 1)) : null;
    }

    private void dropBlipBefore(Waypoint waypoint) {
        Vec at = waypoint.position();
        boolean walking = waypoint.action().equals("walk");
        for (int back = kept.size() - 1; walking && back >= 0; back--) {
            Waypoint earlier = waypoints.get(kept.get(back));
            if (Math.hypot(earlier.position().x() - at.x(), earlier.position().z() - at.z()) > BLIP) {
                return;
            } else if (Math.abs(earlier.position().y() - at.y()) <= STEP) {
                kept.subList(back + 1, kept.size()).clear();
            }
            walking = earlier.action().equals("walk");
        }
    }

    private boolean hasReached(Waypoint waypoint, Bearing way, double rise, boolean onGround) {
        String after = after() == null ? null : after().action();
        if (way.left() > SHORT || way.left() < -2 * ASIDE || way.aside() > ASIDE) {
            return false;
        } else if (next == 0 && "climb".equals(after)) {
            // A body that starts on a ladder has slid while it waited, and climbs on from where it is.
            return true;
        } else if (waypoint.action().equals("climb") || "climb".equals(after)) {
            return rise <= 0.01 && rise > -0.3;
        } else if (onGround || Flight.isFree(after())) {
            return Math.abs(rise) <= STEP + 0.01;
        }
        return rise <= 0 && rise > -STEP && after != null && !after.equals("jump");
    }

    private boolean isLost(Vec at, Waypoint waypoint, double aside, double seconds) {
        if (waypoint.action().equals("custom")) {
            return false;
        }
        Vec rest = waypoint.position().minus(at);
        double distance = Math.hypot(rest.x(), rest.z()) + Math.abs(rest.y());
        // Sinking through water or a cobweb is slow, but it ends.
        boolean sinking = at.y() < height && at.y() > waypoint.position().y();
        boolean swimming = waypoint.action().equals("swim");
        boolean plunging = swimming && height - at.y() > PLUNGE * gait.speed() * seconds;
        plunged = plunging || plunged && swimming && aside > ASIDE;
        height = at.y();
        if (plunging || distance < nearest - GAIN) {
            nearest = distance;
            stalled = 0;
        } else if (!sinking) {
            stalled += seconds;
        }
        return stalled > LOST_SECONDS || next > 0 && !plunged && aside > LOST_ASIDE;
    }

    /**
     * Which way to press on one axis at a step. Steps are mostly at block boundaries, so a side that has just
     * cleared one moves further clear, and for a rise, a side that has just crossed one moves further over.
     */
    private double press(double centre, boolean rising, double otherwise) {
        int wish = 0;
        for (int side = -1; side <= 1; side += 2) {
            double edge = centre + side * gait.radius();
            double over = side * (edge - Math.rint(edge));
            if (Math.abs(over) <= GRAZE) {
                wish += rising && over > 0 ? side : rising || over < TOUCH ? -side : 0;
            }
        }
        return wish == 0 ? otherwise : Integer.signum(wish);
    }

    /** Where to head, relative to the body. */
    private Vec aim(Vec at, boolean onGround, Waypoint waypoint, Bearing way) {
        Vec to = waypoint.position();
        double rise = to.y() - at.y();
        double back = Math.max(0, way.left() - LOOK_AHEAD);
        var ahead = new Vec(to.x() - way.dx() * back - at.x(), 0, to.z() - way.dz() * back - at.z());
        boolean climbing = waypoint.action().equals("climb");
        if (climbing && onGround && rise < -STEP) {
            // The body stands on the ladder's own top edge.
            return ahead.plus(new Vec(cameBy.dx(), 0, cameBy.dz()), PRESS);
        } else if (climbing || waypoint.action().equals("custom")) {
            return ahead;
        } else if (stalled > GROPE_SECONDS) {
            return ahead.plus(new Vec(Math.cos(stalled * GROPE_RATE), 0, Math.sin(stalled * GROPE_RATE)), 1.5 * PRESS);
        } else if (back == 0 && (rise > 0.01 || rise < -STEP)) {
            return ahead.plus(new Vec(press(to.x(), rise > 0, way.dx()), 0, press(to.z(), rise > 0, way.dz())), PRESS);
        }
        // A corner has caught the body on one side of the line, so the other side is free.
        var across = new Vec(way.dz(), 0, -way.dx());
        double toLine = ahead.dot(across);
        if (stalled > SNAG_SECONDS && way.left() <= sideUntil) {
            freeSide = Math.signum(toLine);
            sideUntil = way.left() - LOOK_AHEAD;
        }
        if (way.left() <= sideUntil) {
            return ahead;
        }
        return (toLine * freeSide > 0 ? Vec.ZERO : ahead).plus(across, 2 * PRESS * freeSide);
    }

    /** Whether a jump follows straight on, so that the body should keep its speed. */
    private boolean isRunUp(Vec at, Waypoint waypoint, Bearing way) {
        if (after() == null || !after().action().equals("jump") || way.left() <= SHORT) {
            return false;
        }
        Bearing leap = Bearing.of(waypoint.position(), after().position(), at);
        return Math.abs(waypoint.position().y() - at.y()) < 0.01 && leap.dx() * way.dx() + leap.dz() * way.dz() > 0.9;
    }

    private Move move(Vec at, boolean onGround, Waypoint waypoint, Bearing way, double seconds) {
        Vec aim = aim(at, onGround, waypoint, way);
        double remaining =
                onGround && isRunUp(at, waypoint, way) ? Double.POSITIVE_INFINITY : Math.max(aim.length(), way.left());
        boolean leaping = waypoint.action().equals("jump");
        double braked = CRAWL + remaining * (onGround || leaping ? BRAKE_ON_GROUND : BRAKE_IN_AIR);
        double speed = Math.min(gait.speed(), Math.min(braked, remaining / seconds));
        double scale = aim.length() > 1e-9 ? speed / aim.length() : 0;

        double rise = waypoint.position().y() - at.y();
        if (waypoint.action().equals("climb")) {
            // An opening in a wall may be hardly taller than the body, which then has to come down to its sill.
            double slack = stalled > SNAG_SECONDS ? SHORT : ASIDE;
            // A vine may end at the height of the ledge, so a body that is to go up it starts rising as it gets on.
            boolean mounting = onGround && rise > -ASIDE && after() != null && after().action().equals("climb")
                    && after().position().y() > at.y() + STEP;
            var climb = rise > 0 || mounting ? Move.Climb.UP : rise < -slack ? Move.Climb.DOWN : Move.Climb.HOLD;
            return new Move(aim.x() * scale, aim.z() * scale, false, climb, waypoint);
        }
        boolean atStep = way.left() < JUMP_REACH && (!leaping || way.length() < JUMP_REACH);
        boolean stepping = atStep && rise > (onGround ? gait.stepHeight() + TOUCH : 0);
        boolean offLedge =
                gait.takeoff() == Walk.Takeoff.EDGE || way.length() - way.left() > gait.radius() - Leap.FOOTHOLD;
        double patience = gait.stepHeight() < STEP ? EARLY_HOP_SECONDS : HOP_SECONDS;
        boolean takingOff = leaping && leap == null && offLedge && way.left() > ASIDE;
        boolean hopping = onGround && stalled > patience && rise > -STEP;
        // A body that has slipped off a rim into deep water swims up to its stretch again.
        double depth = Math.min(rise, waypoints.get(reached()).position().y() - at.y());
        sunk = sunk ? depth > 0 : depth > STEP && stalled > HOP_SECONDS;
        boolean jump = stepping || takingOff || hopping || sunk;
        return new Move(aim.x() * scale, aim.z() * scale, jump, Move.Climb.NONE, waypoint);
    }
}
