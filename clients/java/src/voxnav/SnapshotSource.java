package voxnav;

import java.util.List;
import java.util.function.Supplier;

/** The game's chunks, read in two steps so that its main thread does only the quick one. */
@FunctionalInterface
public interface SnapshotSource {
    /**
     * Copies the chunk as it is at this moment, on the world's executor; or gives null if the game does not have it.
     * The result packs that copy into sections later, on a thread of the client's. Absent sections are air.
     */
    Supplier<List<Section>> capture(int chunkX, int chunkZ);
}
