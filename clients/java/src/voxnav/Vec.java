package voxnav;

/** A position. One unit is one block, and y is up. A body's position is the centre of its underside. */
public record Vec(double x, double y, double z) {
    static Vec read(Object wire) {
        var parts = Json.list(wire);
        return new Vec(Json.number(parts.get(0)), Json.number(parts.get(1)), Json.number(parts.get(2)));
    }
}
