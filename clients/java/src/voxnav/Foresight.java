package voxnav;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Queues the chunks that go ahead of a request whose answer cannot say which ones it lacked. */
record Foresight(Mirror mirror) {
    /** Chunks are sent this far round each place, and at most {@code FURTHEST} from a request's first place. */
    private static final double NEAR = 16;
    private static final double FURTHEST = 256;
    private static final double WORLD_EDGE = 3e7;

    /** Those under its box; or those round its first place, and on the lines to its others. */
    void foresee(Map<String, ?> request) {
        place(request.get("min")).ifPresent(min -> place(request.get("max")).ifPresent(max -> offerAround(
                min.plus(max.minus(min), 0.5), Math.abs(max.x() - min.x()) / 2, Math.abs(max.z() - min.z()) / 2)));
        Stream.of("from", "position", "near").flatMap(name -> place(request.get(name)).stream()).findFirst()
                .ifPresent(start -> offerFrom(start, request));
    }

    private void offerFrom(Vec start, Map<String, ?> request) {
        double reach = request.get("radius") instanceof Number radius ? Math.max(NEAR, radius.doubleValue()) : NEAR;
        offerAround(start, reach, reach);
        List<Object> ends = new ArrayList<>(request.get("to") instanceof List<?> several ? several : List.of());
        Stream.of("to", "threat", "toward").map(request::get).forEach(ends::add);
        ends.stream().flatMap(end -> place(end).stream()).map(end -> end.minus(start)).forEach(way -> {
            double length = Math.hypot(way.x(), way.z());
            for (double gone = NEAR; gone < Math.min(length, FURTHEST) + NEAR; gone += NEAR) {
                offerAround(start.plus(way, Math.min(1, gone / length)), NEAR, NEAR);
            }
        });
    }

    private void offerAround(Vec at, double reachX, double reachZ) {
        var reach = new Vec(Math.min(reachX, FURTHEST), 0, Math.min(reachZ, FURTHEST));
        var low = Mirror.Place.of(at.minus(reach));
        var high = Mirror.Place.of(at.plus(reach, 1));
        for (int x = low.x(); x <= high.x(); x++) {
            for (int z = low.z(); z <= high.z(); z++) {
                mirror.offer(new Mirror.Place(x, z));
            }
        }
    }

    /** Anything else is left for the server to refuse. */
    private static Optional<Vec> place(Object value) {
        boolean isPlace = value instanceof List<?> parts && parts.size() == 3 && parts.stream()
                .allMatch(part -> part instanceof Number number && Math.abs(number.doubleValue()) <= WORLD_EDGE);
        return isPlace ? Optional.of(Vec.read(value)) : Optional.empty();
    }
}
