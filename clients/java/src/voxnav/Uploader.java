package voxnav;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Reads from the game what the server lacks, and sends it.
 *
 * @param source null if the server has the chunks already
 * @param chunksATask how many are read in one task on the executor, and so within one of the game's ticks
 */
record Uploader(
        Http http, Mirror mirror, SnapshotSource source, int chunksATask, BlockSource blocks, Executor executor,
        Consumer<Throwable> report) {
    /** A null snapshot means that the game does not have the chunk. */
    private record Capture(Mirror.Place place, Supplier<List<Section>> snapshot, List<Mirror.Write> edits) {
        Chunk pack() {
            return new Chunk(place, snapshot.get(), edits);
        }
    }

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
    private <T> List<T> onExecutor(Supplier<List<T>> task, CompletableFuture<?> closed) {
        var reading = CompletableFuture.supplyAsync(task, executor);
        CompletableFuture.anyOf(reading.orTimeout(Http.TIMEOUT.toSeconds(), TimeUnit.SECONDS), closed).join();
        return reading.getNow(List.of());
    }

    void sendSome(CompletableFuture<?> closed) {
        List<Mirror.Place> places = mirror.takeStale(chunksATask);
        try {
            List<Capture> captures = onExecutor(() -> eachOf(places, this::capture), closed);
            List<Capture> present = captures.stream().filter(capture -> capture.snapshot() != null).toList();
            deliver(eachOf(present, Capture::pack), this::upload);
            captures.stream().filter(capture -> capture.snapshot() == null).map(Capture::place).forEach(this::remove);
        } catch (RuntimeException error) {
            places.forEach(mirror::updateChunk);
            throw error;
        }
    }

    /** Turns the blocks that may have changed into edits. A chunk that is sent later will hold its own. */
    void readSuspects(CompletableFuture<?> closed) {
        var suspects = mirror.takeSuspects().stream().filter(at -> source == null || mirror.has(at.chunk())).toList();
        try {
            if (!suspects.isEmpty()) {
                onExecutor(() -> eachOf(suspects, this::readBlock), closed);
            }
        } catch (RuntimeException error) {
            mirror.suspect(suspects);
            throw error;
        }
    }

    /** A batch has no field for models. */
    void sendModels(List<Mirror.Write> writes) {
        for (Mirror.Write write : writes.stream().filter(each -> each.kind().equals("models")).toList()) {
            String route = "/models/" + Http.encode((String) write.id());
            if (write.value() instanceof Map) {
                deliver(List.of(write), one -> http.call("PUT", route, write.value()));
            } else {
                deliver(List.of(write), one -> delete(route));
            }
        }
    }

    /** Runs the game's code for each item. One for which it throws is reported and left out. */
    private <T, R> List<R> eachOf(List<T> items, Function<T, R> read) {
        List<R> results = new ArrayList<>();
        for (T item : items) {
            try {
                results.add(read.apply(item));
            } catch (RuntimeException error) {
                report.accept(error);
            }
        }
        return results;
    }

    private Capture capture(Mirror.Place place) {
        List<Mirror.Write> edits = mirror.editsIn(place);
        return new Capture(place, source.capture(place.x(), place.z()), edits);
    }

    private String readBlock(Mirror.Block at) {
        String block = blocks.read(at.x(), at.y(), at.z());
        if (block != null) {
            mirror.setBlock(at.x(), at.y(), at.z(), block);
        }
        return block;
    }

    private void upload(List<Chunk> chunks) {
        http.call("POST", "/chunks", Map.of("chunks", chunks.stream().map(Chunk::fields).toList()));
        for (Chunk chunk : chunks) {
            mirror.drop(chunk.edits());
            mirror.delivered(chunk.place(), Section.digest(chunk.sections()));
        }
    }

    private void remove(Mirror.Place place) {
        if (mirror.has(place)) {
            delete("/chunks/" + place.x() + "/" + place.z());
        }
        mirror.removed(place);
    }

    private void delete(String route) {
        try {
            http.call("DELETE", route, null);
        } catch (VoxnavException error) {
            if (!error.code().equals("noSuchItem")) {
                throw error;
            }
        }
    }
}
