package voxnav;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Reads stale chunks on the game's executor and sends them. */
record Uploader(Http http, Mirror mirror, ChunkSource source, Executor executor, Consumer<Throwable> report) {
    /** Few, because they are read within one of the game's ticks. */
    private static final int CHUNKS_A_CALL = 4;

    private record Chunk(Mirror.Place place, List<Section> sections, List<Mirror.Write> edits) {
        Map<String, Object> fields() {
            return Map.of("x", place.x(), "z", place.z(), "sections", sections);
        }
    }

    /** A call is atomic, so one bad item would take the rest with it. Halving finds it. */
    <T> void deliver(List<T> items, Consumer<List<T>> send) {
        try {
            if (!items.isEmpty()) {
                send.accept(items);
            }
        } catch (VoxnavException error) {
            if (!error.isRefusal()) {
                throw error;
            } else if (items.size() == 1) {
                report.accept(error);
            } else {
                deliver(items.subList(0, items.size() / 2), send);
                deliver(items.subList(items.size() / 2, items.size()), send);
            }
        }
    }

    /** {@code closed} ends the wait for the executor, whose thread may be the one that is closing. */
    void sendSome(CompletableFuture<List<?>> closed) {
        List<Mirror.Place> places = mirror.takeStale(CHUNKS_A_CALL);
        try {
            var reading = CompletableFuture.supplyAsync(() -> read(places), executor);
            CompletableFuture.anyOf(reading.orTimeout(Http.TIMEOUT.toSeconds(), TimeUnit.SECONDS), closed).join();
            List<Chunk> chunks = reading.getNow(List.of());
            deliver(chunks.stream().filter(chunk -> chunk.sections() != null).toList(), this::upload);
            chunks.stream().filter(chunk -> chunk.sections() == null).map(Chunk::place).forEach(this::remove);
        } catch (RuntimeException error) {
            places.forEach(mirror::updateChunk);
            throw error;
        }
    }

    private List<Chunk> read(List<Mirror.Place> places) {
        List<Chunk> chunks = new ArrayList<>();
        for (Mirror.Place place : places) {
            try {
                List<Mirror.Write> edits = mirror.editsIn(place);
                chunks.add(new Chunk(place, source.read(place.x(), place.z()), edits));
            } catch (RuntimeException error) {
                report.accept(error);
            }
        }
        return chunks;
    }

    private void upload(List<Chunk> chunks) {
        http.call("POST", "/chunks", Map.of("chunks", chunks.stream().map(Chunk::fields).toList()));
        for (Chunk chunk : chunks) {
            mirror.drop(chunk.edits());
            mirror.delivered(chunk.place(), true);
        }
    }

    private void remove(Mirror.Place place) {
        try {
            if (mirror.has(place)) {
                http.call("DELETE", "/chunks/" + place.x() + "/" + place.z(), null);
            }
        } catch (VoxnavException error) {
            if (!error.code().equals("noSuchItem")) {
                throw error;
            }
        }
        mirror.delivered(place, false);
    }
}
