package voxnav;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Three chunks of floor in a row, a main thread, and a body that moves as Minecraft's do. */
final class Game implements AutoCloseable {
    static final Vec WEST = new Vec(-13.5, 1, 8.5);
    static final Vec EAST = new Vec(29.5, 1, 8.5);

    final Map<List<Integer>, String> placed = new ConcurrentHashMap<>();
    final List<Throwable> errors = new CopyOnWriteArrayList<>();
    final ExecutorService main = Executors.newSingleThreadExecutor(task -> new Thread(task, "game"));
    final World world;
    final Http http;
    final String url;
    Move lastMove;

    private final double[] body = {WEST.x(), WEST.y(), WEST.z()};
    private double rising;
    private boolean onGround = true;

    Game(String url, String name) {
        world = World.named(name).url(url).chunks(this::chunk).executor(main).onError(errors::add).build();
        this.url = url;
        http = new Http(url, name, null);
    }

    private List<Section> chunk(int chunkX, int chunkZ) {
        Tests.equal(Thread.currentThread().getName(), "game");
        return chunkZ == 0 && Math.abs(chunkX) <= 1
                ? List.of(Section.of(0, (x, y, z) -> block(chunkX * 16 + x, y, z))) : null;
    }

    String block(int x, int y, int z) {
        return placed.getOrDefault(List.of(x, y, z), y == 0 ? "stone" : "air");
    }

    void put(int x, int y, int z, String block) {
        placed.put(List.of(x, y, z), block);
        world.setBlock(x, y, z, block);
    }

    void wall(int x, int low, int high, String block) {
        for (int z = 0; z < 16; z++) {
            for (int y = low; y <= high; y++) {
                put(x, y, z, block);
            }
        }
    }

    boolean reachable(Options options) {
        return world.isReachable(WEST, EAST, options).join();
    }

    void raise(double by) {
        body[1] += by;
    }

    Vec position() {
        return new Vec(body[0], body[1], body[2]);
    }

    /** One tick. False once the walk is over. */
    boolean tick(Walk walk) throws InterruptedException {
        Move move = walk.steer(position(), onGround, 0.05);
        lastMove = move;
        if (walk.state() == Walk.State.PLANNING) {
            Thread.sleep(1);
        }
        boolean onLadder = block(floor(body[0]), floor(body[1]), floor(body[2])).equals("vine");
        rising = switch (onLadder ? move.climb() : Move.Climb.NONE) {
            case UP -> 0.12;
            case HOLD -> 0;
            case DOWN -> -0.15;
            case NONE -> move.jump() && onGround ? 0.42 : (rising - 0.08) * 0.98;
        };
        rising = move.y().isPresent() ? move.y().getAsDouble() / 20 : rising;
        boolean stopped = !slide(1, rising);
        onGround = stopped && rising < 0;
        rising = stopped ? 0 : rising;
        slide(0, move.x() / 20);
        slide(2, move.z() / 20);
        return walk.state() == Walk.State.PLANNING || walk.state() == Walk.State.WALKING;
    }

    private boolean slide(int axis, double distance) {
        body[axis] += distance;
        if (!collides()) {
            return true;
        }
        double side = axis == 1 ? distance > 0 ? 1.8 : 0 : Math.copySign(0.3, distance);
        body[axis] = (distance > 0 ? Math.floor(body[axis] + side) : Math.ceil(body[axis] + side)) - side;
        return false;
    }

    private boolean collides() {
        for (int corner = 0; corner < 12; corner++) {
            int x = floor(body[0] + (corner % 2 - 0.5) * 0.599999);
            int z = floor(body[2] + (corner / 2 % 2 - 0.5) * 0.599999);
            if (block(x, floor(body[1] + 1e-7 + corner / 4 * 0.899999), z).equals("stone")) {
                return true;
            }
        }
        return false;
    }

    private static int floor(double value) {
        return (int) Math.floor(value);
    }

    @Override
    public void close() {
        world.close();
        main.shutdown();
    }
}
