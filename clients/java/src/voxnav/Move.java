package voxnav;

import java.util.OptionalDouble;

/**
 * What a body should do during this tick.
 *
 * @param x the horizontal velocity that it should have, in blocks a second
 * @param z likewise
 * @param jump jump if on the ground; swim up if in water
 * @param climb what to do on a ladder or a wall
 * @param waypoint where it is heading, or null; open the door or work the link that its label names
 * @param y the vertical velocity while it flies, hovers or swims, in place of gravity; empty on foot
 * @param sprint true in the run-up and the flight of a long jump, where the velocity may be more than the walk's speed
 */
public record Move(double x, double z, boolean jump, Climb climb, Waypoint waypoint, OptionalDouble y, boolean sprint) {
    static final Move STAND = new Move(0, 0, false, Climb.NONE, null);
    static final Move HOLD_ON = new Move(0, 0, false, Climb.HOLD, null);
    static final Move HOVER = free(Vec.ZERO, null);

    /** {@code NONE} means that the body is not climbing. */
    public enum Climb { NONE, UP, HOLD, DOWN }

    /** A move without a sprint. */
    public Move(double x, double z, boolean jump, Climb climb, Waypoint waypoint, OptionalDouble y) {
        this(x, z, jump, climb, waypoint, y, false);
    }

    /** A move on foot. */
    public Move(double x, double z, boolean jump, Climb climb, Waypoint waypoint) {
        this(x, z, jump, climb, waypoint, OptionalDouble.empty());
    }

    static Move sprinting(Vec velocity, boolean jump, Waypoint waypoint) {
        return new Move(velocity.x(), velocity.z(), jump, Climb.NONE, waypoint, OptionalDouble.empty(), true);
    }

    static Move free(Vec velocity, Waypoint waypoint) {
        return new Move(velocity.x(), velocity.z(), false, Climb.NONE, waypoint, OptionalDouble.of(velocity.y()));
    }
}
