package voxnav;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** What the server's copy of the world still lacks. Any thread may use it. */
final class Mirror {
    /** A chunk. */
    record Place(int x, int z) {
        static Place of(Vec position) {
            return new Place((int) Math.floor(position.x() / 16), (int) Math.floor(position.z() / 16));
        }
    }

    record Block(int x, int y, int z) {
        Place chunk() {
            return new Place(x >> 4, z >> 4);
        }
    }

    /** The kinds are edits, parts, links and models. An edit has a {@code chunk}, and its position as its id. */
    record Write(String kind, Object id, Place chunk, Object value) {
        List<Object> key() {
            return List.of(kind, id);
        }
    }

    /** In the order of the patrol, each with its digest; or with null, if it has been edited since. */
    private final Map<Place, UUID> sent = new LinkedHashMap<>();
    /** The blocks that may have changed, and are to be read from the game. */
    private final Set<Block> suspects = new LinkedHashSet<>();
    private final Set<Place> stale = new LinkedHashSet<>();
    /** Only the last write to a block, part or link counts, which bounds the backlog of an outage. */
    private final Map<Object, Write> writes = new LinkedHashMap<>();
    /** Parts, links and models, to send again. Blocks come again with their chunks. */
    private final Map<Object, Write> items = new HashMap<>();
    /** Whether something has been taken, and may not have arrived yet. */
    private boolean inFlight;

    /** The fields of a batch that carry these writes. It has none for models. */
    static Map<String, Object> fields(List<Write> writes) {
        List<Object> edits = new ArrayList<>();
        Map<String, Object> fields = new HashMap<>(Map.of("edits", edits));
        for (Write write : writes) {
            if (write.chunk() != null) {
                edits.add(write.value());
            } else if (!write.kind().equals("models")) {
                var byId = Json.map(fields.computeIfAbsent(write.kind(), kind -> new HashMap<>()));
                byId.put((String) write.id(), write.value());
            }
        }
        return fields;
    }

    synchronized boolean isSettled() {
        return stale.isEmpty() && writes.isEmpty() && suspects.isEmpty();
    }

    synchronized boolean isDelivered() {
        return isSettled() && !inFlight;
    }

    /** What was taken has arrived, or has been given back. */
    synchronized void landed() {
        inFlight = false;
    }

    synchronized boolean hasStaleChunks() {
        return !stale.isEmpty();
    }

    synchronized boolean has(Place chunk) {
        return sent.containsKey(chunk);
    }

    synchronized boolean hasSent(Place chunk, UUID digest) {
        return digest.equals(sent.get(chunk));
    }

    synchronized List<Place> nextInTurn(int most) {
        List<Place> next = sent.keySet().stream().limit(most).toList();
        next.forEach(chunk -> sent.put(chunk, sent.remove(chunk)));
        return next;
    }

    /** Queues a chunk that a search lacks. */
    synchronized void offer(Place chunk) {
        if (!has(chunk)) {
            stale.add(chunk);
        }
    }

    synchronized void suspect(List<Block> blocks) {
        suspects.addAll(blocks);
    }

    synchronized List<Block> takeSuspects() {
        List<Block> taken = List.copyOf(suspects);
        suspects.clear();
        inFlight |= !taken.isEmpty();
        return taken;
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
        inFlight = true;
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

    synchronized void delivered(Place chunk, UUID digest) {
        sent.put(chunk, digest);
    }

    synchronized void removed(Place chunk) {
        sent.remove(chunk);
    }

    synchronized List<Write> takeWrites() {
        List<Write> taken = List.copyOf(writes.values());
        writes.clear();
        inFlight |= !taken.isEmpty();
        taken.forEach(write -> sent.replace(write.chunk(), null));
        return taken;
    }

    /** Takes back writes that may not have arrived, unless later ones have replaced them. */
    synchronized void restore(Iterable<Write> taken) {
        taken.forEach(write -> writes.putIfAbsent(write.key(), write));
    }

    /** The server has lost its copy. */
    synchronized void startOver() {
        stale.addAll(sent.keySet());
        restore(items.values());
    }
}
