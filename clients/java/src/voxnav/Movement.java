// Generated from service/openapi.json by `python3 clients/codegen`. Do not edit.

package voxnav;

import java.util.Map;

/** How an agent speeds up and turns. Each method gives a changed copy. */
public final class Movement extends Fields {
    /** With no field set. */
    public static final Movement DEFAULT = new Movement(Map.of());

    private Movement(Map<String, ?> fields) {
        super(fields);
    }

    /** The share of the walking speed that its effort gains in a tick; 0.15 if absent. */
    public Movement acceleration(double acceleration) {
        return with("acceleration", acceleration);
    }

    /** The share that it sheds in a tick; 0.2 if absent. */
    public Movement deceleration(double deceleration) {
        return with("deceleration", deceleration);
    }

    /** In blocks a second; 8 if absent. */
    public Movement flySpeed(double flySpeed) {
        return with("flySpeed", flySpeed);
    }

    /** How many waypoints ahead it slows down for; 3 if absent. */
    public Movement lookAhead(int lookAhead) {
        return with("lookAhead", lookAhead);
    }

    /** Degrees a tick; 10 if absent. */
    public Movement maxTurn(double maxTurn) {
        return with("maxTurn", maxTurn);
    }

    /** The share of its speed that carries over from tick to tick; 0.85 if absent. */
    public Movement momentum(double momentum) {
        return with("momentum", momentum);
    }

    /** Whether it is slower uphill and quicker down a gentle slope; true if absent. */
    public Movement slopeSpeed(boolean slopeSpeed) {
        return with("slopeSpeed", slopeSpeed);
    }

    /** It hurries to a goal at least this many blocks away; 0, as if absent, for never. */
    public Movement sprintRange(double sprintRange) {
        return with("sprintRange", sprintRange);
    }

    /** In blocks a second; 3 if absent. */
    public Movement swimSpeed(double swimSpeed) {
        return with("swimSpeed", swimSpeed);
    }

    /** A flyer takes off for a target further than this, although it could walk; 32 if absent. */
    public Movement takeoffRange(double takeoffRange) {
        return with("takeoffRange", takeoffRange);
    }

    /** Any field, by its name in the HTTP API. */
    public Movement with(String name, Object value) {
        return new Movement(changed(name, value));
    }
}
