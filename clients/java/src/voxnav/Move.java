package voxnav;

/**
 * What a body should do during this tick.
 *
 * @param x the velocity that it should have on the ground plan, in blocks a second
 * @param z likewise
 * @param jump jump if on the ground; swim up if in water
 * @param climb what to do on a ladder
 * @param waypoint where it is heading, or null; open the door or work the link that its label names
 */
public record Move(double x, double z, boolean jump, Climb climb, Waypoint waypoint) {
    static final Move STAND = new Move(0, 0, false, Climb.NONE, null);

    /** {@code NONE} means that the body is not climbing. */
    public enum Climb { NONE, UP, HOLD, DOWN }
}
