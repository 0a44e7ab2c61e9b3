package voxnav;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * One world on a voxnav server. Any thread may use it, and only {@link #close} blocks. Calls travel in batches,
 * and a query sees every write made before it. If the server loses the world, the client sends it again.
 */
public final class World implements AutoCloseable {
    private final Mirror mirror = new Mirror();
    private final Session session;
    private final Uploader uploader;
    private final Caller caller;
    private final Crowd crowd;
    private final Patrol patrol;

    /** A world's settings. */
    public static final class Builder {
        /** How many chunks are read within one of the game's ticks: few, unless only a snapshot is taken there. */
        private static final int CHUNKS_A_TASK = 4;
        private static final int SNAPSHOTS_A_TASK = 16;

        private final String name;
        private final Map<String, Object> blocks = new HashMap<>();
        private String url = "http://127.0.0.1:7450";
        private String token;
        private SnapshotSource chunks;
        private int chunksATask;
        private BlockSource blockSource;
        private MissingChunks missingChunks;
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
            snapshots(value == null ? null : (x, z) -> {
                List<Section> sections = value.read(x, z);
                return sections == null ? null : () -> sections;
            });
            chunksATask = CHUNKS_A_TASK;
            return this;
        }

        /** In place of {@link #chunks}, for a game that can copy a chunk quickly. */
        public Builder snapshots(SnapshotSource value) {
            chunks = value;
            chunksATask = SNAPSHOTS_A_TASK;
            return this;
        }

        /** Where {@link World#updateBlock} reads from. */
        public Builder blockSource(BlockSource value) {
            blockSource = value;
            return this;
        }

        /** What a chunk that was never sent is taken for. With it too, the client creates the world. */
        public Builder missingChunks(MissingChunks value) {
            missingChunks = value;
            return this;
        }

        /** Defines one of the game's own blocks, by a {@link BlockDefinition}. */
        public Builder block(String blockName, Map<String, ?> definition) {
            blocks.put(blockName, Json.copy(definition));
            return this;
        }

        /**
         * Where chunks are read, futures complete and listeners run: threads of the client's own if not given.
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
        uploader = new Uploader(http, mirror, settings.chunks, settings.chunksATask, settings.blockSource,
                settings.executor, settings.onError);
        var body = new HashMap<String, Object>(Map.of("blocks", Map.copyOf(settings.blocks)));
        body.put("missingChunks", settings.missingChunks);
        boolean creates = settings.chunks != null || settings.missingChunks != null || !settings.blocks.isEmpty();
        session = new Session(uploader, creates ? body : null);
        caller = new Caller(session, http);
        crowd = new Crowd(session, caller, uploader);
        patrol = new Patrol(uploader, session);
    }

    /** Starts from the world's name on the server. */
    public static Builder named(String name) {
        return new Builder(name);
    }

    /** The worlds that a server has. The token may be null. */
    public static CompletableFuture<List<Answer.WorldHead>> listWorlds(String url, String token) {
        return CompletableFuture.supplyAsync(
                () -> Answer.WorldList.read(new Http(url, null, token).call("GET", "", null)).worlds(),
                task -> Caller.daemon("voxnav-list").newThread(task).start());
    }

    /** The corners of the way, without the start; empty if there is none. */
    public CompletableFuture<Optional<List<Vec>>> find(Vec from, Vec to, Options options) {
        return ask(Query.find(from, to).options(options)).thenApply(found -> Optional.ofNullable(found.corners()));
    }

    /** Fails with the code {@code tooFar} if the search needs more than {@code maxTiles}. */
    public CompletableFuture<Boolean> isReachable(Vec from, Vec to, Options options) {
        return ask(Query.isReachable(from, to).options(options))
                .thenApply(answer -> (Boolean) VoxnavException.unlessTooFar(answer.reachable()));
    }

    /** A place within the radius that the body can walk to. */
    public CompletableFuture<Optional<Vec>> randomPointNear(Vec from, double radius, Options options) {
        return ask(Query.randomPointNear(from, radius).options(options))
                .thenApply(place -> Optional.ofNullable(place.point()));
    }

    /** Any query or other call, as in {@code ask(Query.compute(from, chests).within(1.5))}. */
    public <A> CompletableFuture<A> ask(Query<A> query) {
        Route route = query.route;
        if (!route.listsMissing() && uploader.source() != null) {
            new Foresight(mirror).foresee(query);
        }
        if (route.batched()) {
            return session.ask(route.name(), query, null).thenApply(query.reader);
        }
        Object body = route.method().equals("POST") ? query : null;
        return caller.submit(() -> query.reader.apply(caller.call(route.method(), route.pathOf(query), () -> body)));
    }

    /** A file with a trip and the blocks within {@code margin} of it, which {@code voxnav find} replays. */
    public CompletableFuture<byte[]> repro(Vec from, Goal goal, Options options, int margin) {
        Goal trip = goal.with("from", from).with("options", options);
        return caller.submit(() -> {
            // The search draws in the chunks that it needs.
            session.await(trip.changed("op", "compute"));
            return (byte[]) caller.call("POST", "/repro", () -> trip.with("margin", margin)).get("file");
        });
    }

    /** A query by its name in the HTTP API. The body may hold a Vec or Options; the answer's numbers are doubles. */
    public CompletableFuture<Map<String, Object>> ask(String op, Map<String, ?> body) {
        return session.ask(op, Json.map(Json.copy(body)), null);
    }

    /** A path to compute, read and watch. Destroy it when done. */
    public Path create(Options options) {
        return new Path(session, options);
    }

    /** A follower that takes a body to {@code to}, at {@code speed} blocks a second. */
    public Walk walkTo(Vec to, double speed, Options options) {
        return walkTo(new Goal(to), speed, options);
    }

    /** The same, for a goal such as the nearest of several places. */
    public Walk walkTo(Goal goal, double speed, Options options) {
        return new Walk(create(options.steps(true)), goal, speed);
    }

    /** Adds an agent at the next tick, or gives one a new place and body. */
    public Agent setAgent(String id, AgentBody body) {
        return crowd.set(id, body);
    }

    /** Delivers what the agents have been told, and moves them all by so many ticks of 50 ms. */
    public CompletableFuture<Tick> tick(int ticks) {
        return tick(ticks, false);
    }

    /** With {@code changedOnly}, the answer leaves out the agents that read as they did before. */
    public CompletableFuture<Tick> tick(int ticks, boolean changedOnly) {
        return crowd.tick(ticks, changedOnly);
    }

    /** Reads the chunk from the source again and sends it; or removes it, if the game does not have it. */
    public void updateChunk(int chunkX, int chunkZ) {
        require(uploader.source(), "updateChunk needs a chunk source");
        mirror.updateChunk(new Mirror.Place(chunkX, chunkZ));
        session.wake();
    }

    /**
     * Says that a block is about to change, or has. It and its six neighbours, such as a door's other half, are read
     * from the block source in a later task on the executor. So call it from an event that comes before the change.
     */
    public void updateBlock(int x, int y, int z) {
        require(uploader.blocks(), "updateBlock needs a block source");
        mirror.suspect(List.of(new Mirror.Block(x, y, z), new Mirror.Block(x - 1, y, z), new Mirror.Block(x + 1, y, z),
                new Mirror.Block(x, y - 1, z), new Mirror.Block(x, y + 1, z),
                new Mirror.Block(x, y, z - 1), new Mirror.Block(x, y, z + 1)));
        session.wake();
    }

    /**
     * Looks for changes that nothing has reported, in the next so many of the chunks that have been sent. Call it on
     * the game's thread, where it reads them from the source. They are compared on another thread, and sent again if
     * they differ. It does nothing while the last call's are being compared.
     */
    public void patrol(int chunks) {
        require(uploader.source(), "patrol needs a chunk source");
        patrol.step(chunks);
    }

    private static void require(Object setting, String message) {
        if (setting == null) {
            throw new IllegalStateException(message);
        }
    }

    /** Reports a block that has changed. */
    public void setBlock(int x, int y, int z, String block) {
        mirror.setBlock(x, y, z, block);
        session.wake();
    }

    /** Adds or moves a {@link Part}; null removes it. */
    public void setPart(String id, Map<String, ?> part) {
        mirror.setItem("parts", id, part);
        session.wake();
    }

    /** Adds or moves a {@link Link}; null removes it. */
    public void setLink(String id, Map<String, ?> link) {
        mirror.setItem("links", id, link);
        session.wake();
    }

    /** Sets the {@link Model} of every part that names it; null removes it. */
    public void setModel(String id, Map<String, ?> model) {
        mirror.setItem("models", id, model);
        session.wake();
    }

    /** Sends the queued writes and queries, and frees the kept paths and the agents. The world stays on the server. */
    @Override
    public void close() {
        patrol.close();
        session.close();
        caller.close();
        crowd.close();
    }
}
