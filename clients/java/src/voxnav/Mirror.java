package voxnav;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the server's copy of the world still lacks. Any thread may use it. */
final class Mirror {
    record Place(int x, int z) { }

    /** {@code kind} is the batch's field. An edit has a {@code chunk}, and its {@code id} is its position. */
    record Write(String kind, Object id, Place chunk, Object value) {
        List<Object> key() {
            return List.of(kind, id);
        }
    }

    private final Set<Place> sent = new HashSet<>();
    private final Set<Place> stale = new LinkedHashSet<>();
    /** Only the last write to a block, part or link counts, which bounds the backlog of an outage. */
    private final Map<Object, Write> writes = new LinkedHashMap<>();
    /** Parts and links, to send again. Blocks come again with their chunks. */
    private final Map<Object, Write> items = new HashMap<>();

    /** The fields of a batch that carry these writes. */
    static Map<String, Object> fields(List<Write> writes) {
        List<Object> edits = new ArrayList<>();
        Map<String, Object> fields = new HashMap<>(Map.of("edits", edits));
        for (Write write : writes) {
            if (write.chunk() != null) {
                edits.add(write.value());
            } else {
                var byId = Json.map(fields.computeIfAbsent(write.kind(), kind -> new HashMap<>()));
                byId.put((String) write.id(), write.value());
            }
        }
        return fields;
    }

    synchronized boolean isSettled() {
        return stale.isEmpty() && writes.isEmpty();
    }

    synchronized boolean hasStaleChunks() {
        return !stale.isEmpty();
    }

    synchronized boolean has(Place chunk) {
        return sent.contains(chunk);
    }

    synchronized void updateChunk(Place chunk) {
        stale.add(chunk);
    }

    synchronized void setBlock(int x, int y, int z, String block) {
        var at = List.of(x, y, z);
        var write = new Write("edits", at, new Place(x >> 4, z >> 4), Map.of("at", at, "block", block));
        writes.put(write.key(), write);
    }

    synchronized void setItem(String kind, String id, Object value) {
        var write = new Write(kind, id, null, value == null ? Boolean.FALSE : Json.copy(value));
        writes.put(write.key(), write);
        items.compute(write.key(), (key, old) -> value == null ? null : write);
    }

    synchronized List<Place> takeStale(int most) {
        List<Place> taken = stale.stream().limit(most).toList();
        taken.forEach(stale::remove);
        return taken;
    }

    /** The edits that a chunk read after this call will hold. */
    synchronized List<Write> editsIn(Place chunk) {
        return writes.values().stream().filter(write -> chunk.equals(write.chunk())).toList();
    }

    /** Edits that a chunk holds must not be replayed over it. A later edit of the same block stays. */
    synchronized void drop(List<Write> edits) {
        edits.forEach(edit -> writes.computeIfPresent(edit.key(), (key, queued) -> queued == edit ? null : queued));
    }

    synchronized void delivered(Place chunk, boolean present) {
        if (present) {
            sent.add(chunk);
        } else {
            sent.remove(chunk);
        }
    }

    synchronized List<Write> takeWrites() {
        List<Write> taken = List.copyOf(writes.values());
        writes.clear();
        return taken;
    }

    /** Takes back writes that may not have arrived, unless later ones have replaced them. */
    synchronized void restore(Iterable<Write> taken) {
        taken.forEach(write -> writes.putIfAbsent(write.key(), write));
    }

    /** The server has lost its copy. */
    synchronized void startOver() {
        stale.addAll(sent);
        restore(items.values());
    }
}
