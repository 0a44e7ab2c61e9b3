package voxnav;

import java.util.List;

/** The game's chunks. It is called on the world's executor. */
@FunctionalInterface
public interface ChunkSource {
    /** The chunk as it is at this moment, or null if the game does not have it. Absent sections are air. */
    List<Section> read(int chunkX, int chunkZ);
}
