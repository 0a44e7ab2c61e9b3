package voxnav;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;

/** Finds the changes that the game has not reported, by comparing each sent chunk in turn with the game's. */
final class Patrol {
    private final Uploader uploader;
    private final Session session;
    private final ExecutorService thread = Executors.newSingleThreadExecutor(Caller.daemon("voxnav-patrol"));
    private Future<?> comparing;

    Patrol(Uploader uploader, Session session) {
        this.uploader = uploader;
        this.session = session;
    }

    synchronized void step(int chunks) {
        if (thread.isShutdown() || comparing != null && !comparing.isDone()) {
            return;
        }
        Map<Mirror.Place, Supplier<List<Section>>> snapshots = new HashMap<>();
        for (Mirror.Place place : uploader.mirror().nextInTurn(chunks)) {
            snapshots.computeIfAbsent(place, at -> uploader.source().capture(at.x(), at.z()));
        }
        comparing = thread.submit(() -> snapshots.forEach(this::compare));
    }

    synchronized void close() {
        thread.shutdownNow();
    }

    /** A chunk that differs is read afresh, since this snapshot may be older than edits that have been sent. */
    private void compare(Mirror.Place place, Supplier<List<Section>> snapshot) {
        try {
            if (!uploader.mirror().hasSent(place, Section.digest(snapshot.get()))) {
                uploader.mirror().updateChunk(place);
                session.wake();
            }
        } catch (RuntimeException error) {
            uploader.report().accept(error);
        }
    }
}
