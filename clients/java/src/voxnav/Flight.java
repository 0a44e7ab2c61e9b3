package voxnav;

import java.util.Optional;

/**
 * Steers along a stretch of flight or swimming, where the body's velocity is free in three dimensions.
 *
 * @param after the next waypoint but one, or null
 * @param stalled for how many seconds the body has got no nearer
 * @param aquatic whether the feet must stay in the water
 */
record Flight(Vec from, Waypoint waypoint, Waypoint after, double stalled, boolean aquatic) {
    /** How near a waypoint counts as on it, along the stretch and across it. */
    private static final double SHORT = 0.02;
    private static final double ASIDE = 0.2;
    /** A body that floats lower than the line has reached a waypoint from this far below, once it gets no nearer. */
    private static final double DRAUGHT = 0.6;
    /** The cosine of the sharpest turn that is taken at full speed. */
    private static final double GENTLE = 0.9;
    /** Before any other, the speed is {@code CRAWL}, plus {@code BRAKE} for each block left to go. */
    private static final double BRAKE = 4;
    private static final double CRAWL = 0.5;
    /** How far a swimmer presses against the bank as it rises, and a snagged body to each side in turn. */
    private static final double PRESS = 0.1;
    private static final double SNAG_SECONDS = 0.3;
    /** Only a rise of at most this is taken for a bank, and pressed against for at most this long in vain. */
    private static final double BANK = 1.2;
    private static final double BANK_SECONDS = 1.2;
    /** In radians a second. */
    private static final double GROPE_RATE = 4;

    /** A body's place relative to a stretch: its direction, or zero; what is left of it; how far off the line it is. */
    private record Bearing(Vec direction, double length, double left, double aside) {
        static Bearing of(Vec from, Vec to, Vec at) {
            double length = to.minus(from).length();
            Vec direction = length < 1e-6 ? Vec.ZERO : Vec.ZERO.plus(to.minus(from), 1 / length);
            double left = to.minus(at).dot(direction);
            return new Bearing(direction, length, left, to.minus(at).plus(direction, -left).length());
        }
    }

    static boolean isFree(Waypoint waypoint) {
        return waypoint != null && (waypoint.action().equals("fly") || waypoint.action().equals("swim"));
    }

    double aside(Vec at) {
        return Bearing.of(from, waypoint.position(), at).aside();
    }

    /** The velocity for this tick; empty if the body has reached the waypoint. */
    Optional<Vec> stroke(Vec at, double speed, double seconds) {
        Vec to = waypoint.position();
        Bearing way = Bearing.of(from, to, at);
        Bearing onward = Bearing.of(to, after == null ? to : after.position(), at);
        boolean gentle = isFree(after) && way.direction().dot(onward.direction()) > GENTLE;
        if (way.left() <= SHORT && (gentle || way.left() > -2 * ASIDE && way.aside() <= ASIDE)
                || isJustBelow(to.minus(at), onward)) {
            return Optional.empty();
        }

        double pace = gentle ? speed : Math.min(speed, CRAWL + BRAKE * to.minus(at).length());
        // It aims one tick ahead on the line, so that it is on the line after that tick: an opening may fit it exactly.
        double shortOf = Math.min(way.left(), way.length()) - pace * seconds;
        Vec aim = gentle && shortOf < 0
                ? to.plus(onward.direction(), Math.min(-shortOf, onward.length()))
                : to.plus(way.direction(), -Math.max(0, shortOf));
        boolean atBank =
                way.direction().y() > GENTLE && way.length() <= BANK && Math.abs(onward.direction().y()) < 1e-6;
        if (isSwim() && !aquatic && atBank && stalled <= BANK_SECONDS) {
            aim = aim.plus(onward.direction(), PRESS);
        } else if (stalled > SNAG_SECONDS) {
            double angle = stalled * GROPE_RATE;
            aim = aim.plus(new Vec(Math.cos(angle), Math.sin(angle / 2), Math.sin(angle)), PRESS);
        }
        if (aquatic) {
            double highest = Math.max(Math.max(from.y(), to.y()), gentle ? after.position().y() : to.y());
            aim = new Vec(aim.x(), Math.min(aim.y(), highest), aim.z());
        }
        Vec offset = aim.minus(at);
        return Optional.of(Vec.ZERO.plus(offset, Math.min(1 / seconds, pace / Math.max(offset.length(), 1e-9))));
    }

    /** Whether the body has fallen in where it was to sink, or floats as high as it can. */
    private boolean isJustBelow(Vec rest, Bearing onward) {
        return Math.hypot(rest.x(), rest.z()) <= ASIDE && rest.y() > 0
                && (onward.direction().y() < -GENTLE || isSwim() && stalled > SNAG_SECONDS && rest.y() <= DRAUGHT);
    }

    private boolean isSwim() {
        return waypoint.action().equals("swim");
    }
}
