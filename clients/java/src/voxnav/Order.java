// Generated from service/openapi.json by `python3 clients/codegen`. Do not edit.

package voxnav;

import java.util.List;
import java.util.Map;

/** What an agent is to do, for {@link Agent#give}. Each method of one gives a changed copy. */
public abstract class Order extends Fields {
    private Order(Map<String, ?> fields) {
        super(fields);
    }

    /** Gives the order <code>walkTo</code> at the next tick. */
    public static WalkTo walkTo(Vec to) {
        return new WalkTo(Map.of("op", "walkTo", "to", to));
    }

    /** Gives the order <code>walkTo</code> at the next tick. */
    public static WalkTo walkTo(List<Vec> to) {
        return new WalkTo(Map.of("op", "walkTo", "to", to));
    }

    /** Gives the order <code>follow</code> at the next tick. */
    public static Follow follow(String target, double distance) {
        return new Follow(Map.of("op", "follow", "target", target, "distance", distance));
    }

    /** Gives the order <code>walkAlong</code> at the next tick. */
    public static WalkAlong walkAlong(Path path) {
        return new WalkAlong(Map.of("op", "walkAlong", "path", path));
    }

    /** Gives the order <code>flee</code> at the next tick. */
    public static Flee flee(String from) {
        return new Flee(Map.of("op", "flee", "from", from));
    }

    /** Gives the order <code>flee</code> at the next tick. */
    public static Flee flee(Vec from) {
        return new Flee(Map.of("op", "flee", "from", from));
    }

    /** Gives the order <code>wander</code> at the next tick. */
    public static Wander wander(double radius) {
        return new Wander(Map.of("op", "wander", "radius", radius));
    }

    /** Gives the order <code>stop</code> at the next tick. */
    public static Stop stop() {
        return new Stop(Map.of("op", "stop"));
    }

    /** Made by {@link #walkTo}. */
    public static final class WalkTo extends Order {
        private WalkTo(Map<String, ?> fields) {
            super(fields);
        }

        /**
         * Beside <code>within</code>: only a place from which the body's eyes see <code>to</code>, or the block that
         * holds it, will do.
         */
        public WalkTo inSight(boolean inSight) {
            return with("inSight", inSight);
        }

        public WalkTo options(Options options) {
            return with("options", options);
        }

        /** Makes any standing place within this distance of <code>to</code> do. */
        public WalkTo within(double within) {
            return with("within", within);
        }

        /** Any field, by its name in the HTTP API. */
        public WalkTo with(String name, Object value) {
            return new WalkTo(changed(name, value));
        }
    }

    /** Made by {@link #follow}. */
    public static final class Follow extends Order {
        private Follow(Map<String, ?> fields) {
            super(fields);
        }

        public Follow options(Options options) {
            return with("options", options);
        }

        /** Any field, by its name in the HTTP API. */
        public Follow with(String name, Object value) {
            return new Follow(changed(name, value));
        }
    }

    /** Made by {@link #walkAlong}. */
    public static final class WalkAlong extends Order {
        private WalkAlong(Map<String, ?> fields) {
            super(fields);
        }

        /** Any field, by its name in the HTTP API. */
        public WalkAlong with(String name, Object value) {
            return new WalkAlong(changed(name, value));
        }
    }

    /** Made by {@link #flee}. */
    public static final class Flee extends Order {
        private Flee(Map<String, ?> fields) {
            super(fields);
        }

        /** How far is enough; 16 if absent. */
        public Flee distance(double distance) {
            return with("distance", distance);
        }

        public Flee options(Options options) {
            return with("options", options);
        }

        /** Any field, by its name in the HTTP API. */
        public Flee with(String name, Object value) {
            return new Flee(changed(name, value));
        }
    }

    /** Made by {@link #wander}. */
    public static final class Wander extends Order {
        private Wander(Map<String, ?> fields) {
            super(fields);
        }

        public Wander options(Options options) {
            return with("options", options);
        }

        /** Any field, by its name in the HTTP API. */
        public Wander with(String name, Object value) {
            return new Wander(changed(name, value));
        }
    }

    /** Made by {@link #stop}. */
    public static final class Stop extends Order {
        private Stop(Map<String, ?> fields) {
            super(fields);
        }

        /** Any field, by its name in the HTTP API. */
        public Stop with(String name, Object value) {
            return new Stop(changed(name, value));
        }
    }
}
