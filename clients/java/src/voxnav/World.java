package voxnav;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/**
 * One world on a voxnav server. Any thread may use it, and only {@link #close} blocks. Calls travel in batches,
 * and a query sees every write made before it. If the server loses the world, the client sends it again.
 */
public final class World implements AutoCloseable {
    private final Mirror mirror = new Mirror();
    private final Session session;
    private final boolean hasSource;

    /** A world's settings. */
    public static final class Builder {
        private final String name;
        private final Map<String, Object> blocks = new HashMap<>();
        private String url = "http://127.0.0.1:7450";
        private String token;
        private ChunkSource chunks;
        private Executor executor = Runnable::run;
        private Consumer<Throwable> onError =
                error -> System.getLogger("voxnav").log(System.Logger.Level.ERROR, error.getMessage(), error);

        private Builder(String name) {
            this.name = name;
        }

        public Builder url(String value) {
            url = value;
            return this;
        }

        public Builder token(String value) {
            token = value;
            return this;
        }

        /** With a source, the client creates the world and fills it. Without, the server must have the world. */
        public Builder chunks(ChunkSource value) {
            chunks = value;
            return this;
        }

        /** Defines one of the game's own blocks, with the fields of the HTTP API. */
        public Builder block(String blockName, Map<String, ?> definition) {
            blocks.put(blockName, Json.copy(definition));
            return this;
        }

        /**
         * Where chunks are read, futures complete and listeners run: the client's own thread if not given.
         * Never wait there for one of this world's futures.
         */
        public Builder executor(Executor value) {
            executor = value;
            return this;
        }

        /** Hears, on any thread, of refused writes and of the start of an outage. They are logged if not given. */
        public Builder onError(Consumer<Throwable> value) {
            onError = value;
            return this;
        }

        public World build() {
            return new World(this);
        }
    }

    private World(Builder settings) {
        var http = new Http(settings.url, settings.name, settings.token);
        var uploader = new Uploader(http, mirror, settings.chunks, settings.executor, settings.onError);
        session = new Session(uploader, Map.copyOf(settings.blocks));
        hasSource = settings.chunks != null;
    }

    /** Starts from the world's name on the server. */
    public static Builder named(String name) {
        return new Builder(name);
    }

    /** The corners of the way, without the start; empty if there is none. */
    public CompletableFuture<Optional<List<Vec>>> find(Vec from, Vec to, Options options) {
        return session.ask("find", Map.of("from", from, "to", to, "options", options), null)
                .thenApply(answer -> Optional.ofNullable(answer.get("corners"))
                        .map(corners -> Json.list(corners).stream().map(Vec::read).toList()));
    }

    /** Fails with the code {@code tooFar} if the search needs more than {@code maxTiles}. */
    public CompletableFuture<Boolean> isReachable(Vec from, Vec to, Options options) {
        return session.ask("isReachable", Map.of("from", from, "to", to, "options", options), null)
                .thenApply(answer -> (Boolean) VoxnavException.unlessTooFar(answer.get("reachable")));
    }

    /** A place within the radius that the body can walk to. */
    public CompletableFuture<Optional<Vec>> randomPointNear(Vec from, double radius, Options options) {
        long seed = ThreadLocalRandom.current().nextLong(1L << 53);
        var body = Map.of("from", from, "radius", radius, "seed", seed, "options", options);
        return session.ask("randomPointNear", body, null)
                .thenApply(answer -> Optional.ofNullable(answer.get("point")).map(Vec::read));
    }

    /** Any query of the HTTP API. The body may hold a Vec or Options; the answer's numbers are doubles. */
    public CompletableFuture<Map<String, Object>> ask(String op, Map<String, ?> body) {
        return session.ask(op, Json.map(Json.copy(body)), null);
    }

    /** A path to compute, read and watch. Destroy it when done. */
    public Path create(Options options) {
        return new Path(session, options);
    }

    /** A follower that takes a body to {@code to}, at {@code speed} blocks a second. */
    public Walk walkTo(Vec to, double speed, Options options) {
        return new Walk(create(options.with("steps", true)), to, speed);
    }

    /** Reads the chunk from the source again and sends it; or removes it, if the game does not have it. */
    public void updateChunk(int chunkX, int chunkZ) {
        if (!hasSource) {
            throw new IllegalStateException("updateChunk needs a chunk source");
        }
        mirror.updateChunk(new Mirror.Place(chunkX, chunkZ));
        session.wake();
    }

    /** Reports a block that has changed. */
    public void setBlock(int x, int y, int z, String block) {
        mirror.setBlock(x, y, z, block);
        session.wake();
    }

    /** Adds or moves a part, with the fields of the HTTP API; null removes it. */
    public void setPart(String id, Map<String, ?> part) {
        mirror.setItem("parts", id, part);
        session.wake();
    }

    /** Adds or moves a link, with the fields of the HTTP API; null removes it. */
    public void setLink(String id, Map<String, ?> link) {
        mirror.setItem("links", id, link);
        session.wake();
    }

    /** Sends the queued writes and queries, and frees the kept paths. The world stays on the server. */
    @Override
    public void close() {
        session.close();
    }
}
