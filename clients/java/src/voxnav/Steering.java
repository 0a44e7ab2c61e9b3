package voxnav;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Keeps a body on the line between waypoints. Paths graze corners and run along the edges of ledges, so the
 * body neither turns early nor aims past the next waypoint. The waypoints must be computed with {@code steps}.
 */
final class Steering {
    /** The rise that a body takes without jumping. */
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
    /** A body jumps for a step when it is this near it. */
    private static final double JUMP_REACH = 0.8;
    /** Coming this much nearer the waypoint is progress. */
    private static final double GAIN = 0.05;
    /** Without progress, a body gropes round in a circle, at so many radians a second, and then gives up. */
    private static final double GROPE_SECONDS = 0.5;
    private static final double GROPE_RATE = 4;
    private static final double LOST_SECONDS = 4;
    private static final double LOST_ASIDE = 1.5;

    /** A body's place relative to a stretch, on the ground plan: its direction, what is left, how far beside it. */
    private record Bearing(double dx, double dz, double length, double left, double aside) {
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
    private final double speed;
    private final double radius;
    private Bearing cameBy = new Bearing(0, 0, 0, 0, 0);
    private int next;
    private double nearest = Double.POSITIVE_INFINITY;
    private double height = Double.POSITIVE_INFINITY;
    private double stalled;

    Steering(List<Waypoint> waypoints, double speed, double radius) {
        this.waypoints = waypoints;
        this.speed = speed;
        // The server keeps waypoints this far from walls: the radius in its steps of 0.05.
        this.radius = Math.ceil((radius - 0.001) * 20) / 20;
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
            Bearing way = Bearing.of(waypoints.get(reached()).position(), waypoint.position(), at);
            if (!hasReached(waypoint, way, waypoint.position().y() - at.y(), onGround)) {
                return isLost(at, waypoint, way, seconds)
                        ? Optional.empty() : Optional.of(move(at, onGround, waypoint, way, seconds));
            }
            cameBy = way;
            nearest = Double.POSITIVE_INFINITY;
            stalled = 0;
        }
        return Optional.empty();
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
        String after = next + 1 < kept.size() ? waypoints.get(kept.get(next + 1)).action() : null;
        if (way.left() > SHORT || way.left() < -2 * ASIDE || way.aside() > ASIDE) {
            return false;
        } else if (waypoint.action().equals("climb") || "climb".equals(after)) {
            return rise <= 0.01 && rise > -0.3;
        } else if (onGround) {
            return Math.abs(rise) <= STEP + 0.01;
        }
        return rise <= 0 && rise > -STEP && after != null && !after.equals("jump");
    }

    private boolean isLost(Vec at, Waypoint waypoint, Bearing way, double seconds) {
        if (waypoint.action().equals("custom")) {
            return false;
        }
        double distance = Math.hypot(way.left(), way.aside()) + Math.abs(waypoint.position().y() - at.y());
        // Sinking through water or a cobweb is slow, but it ends.
        boolean sinking = at.y() < height && at.y() > waypoint.position().y();
        height = at.y();
        if (distance < nearest - GAIN) {
            nearest = distance;
            stalled = 0;
        } else if (!sinking) {
            stalled += seconds;
        }
        return stalled > LOST_SECONDS || next > 0 && way.aside() > LOST_ASIDE;
    }

    /**
     * Which way to press on one axis at a step. Steps are mostly at block boundaries, so a side that has just
     * cleared one moves further clear, and for a rise, a side that has just crossed one moves further over.
     */
    private double press(double centre, boolean rising, double otherwise) {
        int wish = 0;
        for (int side = -1; side <= 1; side += 2) {
            double edge = centre + side * radius;
            double over = side * (edge - Math.rint(edge));
            if (Math.abs(over) <= GRAZE) {
                wish += rising && over > 0 ? side : rising || over < TOUCH ? -side : 0;
            }
        }
        return wish == 0 ? otherwise : Integer.signum(wish);
    }

    private Move move(Vec at, boolean onGround, Waypoint waypoint, Bearing way, double seconds) {
        Vec to = waypoint.position();
        double rise = to.y() - at.y();
        double back = Math.max(0, way.left() - LOOK_AHEAD);
        double x = to.x() - way.dx() * back - at.x();
        double z = to.z() - way.dz() * back - at.z();
        boolean climbing = waypoint.action().equals("climb");
        if (stalled > GROPE_SECONDS) {
            x += 1.5 * PRESS * Math.cos(stalled * GROPE_RATE);
            z += 1.5 * PRESS * Math.sin(stalled * GROPE_RATE);
        } else if (climbing && onGround && rise < -STEP) {
            // The body stands on the ladder's own top edge.
            x += PRESS * cameBy.dx();
            z += PRESS * cameBy.dz();
        } else if (back == 0 && waypoint.action().equals("walk") && (rise > 0.01 || rise < -STEP)) {
            x += PRESS * press(to.x(), rise > 0, way.dx());
            z += PRESS * press(to.z(), rise > 0, way.dz());
        }
        double aim = Math.hypot(x, z);
        double scale = aim > 1e-9 ? Math.min(speed, Math.max(aim, way.left()) / seconds) / aim : 0;
        if (climbing) {
            var climb = rise > TOUCH ? Move.Climb.UP : rise < -0.2 ? Move.Climb.DOWN : Move.Climb.HOLD;
            return new Move(x * scale, z * scale, false, climb, waypoint);
        }
        boolean stepping = way.left() < JUMP_REACH && rise > (onGround ? STEP : 0);
        boolean takingOff = waypoint.action().equals("jump") && way.left() > way.length() / 2;
        return new Move(x * scale, z * scale, stepping || takingOff, Move.Climb.NONE, waypoint);
    }
}
