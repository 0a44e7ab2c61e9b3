package voxnav;

import java.util.OptionalDouble;

/**
 * What a body should do during this tick.
 *
 * @param x the horizontal velocity that it should have, in blocks a second
 * @param z likewise
 * @param jump jump if on the ground; swim up if in water
 * @param climb what to do on a ladder
 * @param waypoint where it is heading, or null; open the door or work the link that its label names
 * @param y the vertical velocity while it flies, hovers or swims, in place of gravity; empty on foot
 */
public record Move(double x, double z, boolean jump, Climb climb, Waypoint waypoint, OptionalDouble y) {
    static final Move STAND = new Move(0, 0, false, Climb.NONE, null);
    static final Move HOVER = free(Vec.ZERO, null);

    /** {@code NONE} means that the body is not climbing. */
    public enum Climb { NONE, UP, HOLD, DOWN }

    /** A move on foot. */
    public Move(double x, double z, boolean jump, Climb climb, Waypoint waypoint) {
        this(x, z, jump, climb, waypoint, OptionalDouble.empty());
    }

    static Move free(Vec velocity, Waypoint waypoint) {
        return new Move(velocity.x(), velocity.z(), false, Climb.NONE, waypoint, OptionalDouble.of(velocity.y()));
    }
}
