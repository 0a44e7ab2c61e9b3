package voxnav;

/** The game's blocks, for {@link World#updateBlock}. It is called on the world's executor. */
@FunctionalInterface
public interface BlockSource {
    /** The block state at this moment, or null if its chunk is not loaded. */
    String read(int x, int y, int z);
}
