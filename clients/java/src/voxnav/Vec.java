package voxnav;

/** A position. One unit is one block, and y is up. A body's position is the centre of its underside. */
public record Vec(double x, double y, double z) {
    static final Vec ZERO = new Vec(0, 0, 0);

    static Vec read(Object wire) {
        var parts = Json.list(wire);
        return new Vec(Json.number(parts.get(0)), Json.number(parts.get(1)), Json.number(parts.get(2)));
    }

    Vec plus(Vec other, double times) {
        return new Vec(x + other.x * times, y + other.y * times, z + other.z * times);
    }

    Vec minus(Vec other) {
        return plus(other, -1);
    }

    double dot(Vec other) {
        return x * other.x + y * other.y + z * other.z;
    }

    double length() {
        return Math.sqrt(dot(this));
    }
}
