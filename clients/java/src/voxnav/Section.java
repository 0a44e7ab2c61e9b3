package voxnav;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;

/** 16 by 16 by 16 blocks. */
public final class Section {
    private static final int BLOCKS = 4096;

    private final Map<String, Object> fields;

    /** Names a block state, such as {@code oak_slab[type=top]}. x and z run from 0 to 15; y is the world's. */
    @FunctionalInterface
    public interface Blocks {
        String at(int x, int y, int z);
    }

    /** Gives the game's own value for a block, by the same coordinates. Equal values must have the same name. */
    @FunctionalInterface
    public interface States<T> {
        T at(int x, int y, int z);
    }

    private Section(Map<String, Object> fields) {
        this.fields = fields;
    }

    /** Packs the section whose lowest blocks are at the height {@code y * 16}. */
    public static Section of(int y, Blocks blocks) {
        return of(y, blocks::at, Function.identity());
    }

    /** The same, but it asks for the name of each different value once, and not for that of each block. */
    public static <T> Section of(int y, States<T> states, Function<T, String> name) {
        Map<String, Integer> palette = new LinkedHashMap<>();
        Map<T, Integer> indices = new HashMap<>();
        Function<T, Integer> indexOf = state -> palette.computeIfAbsent(name.apply(state), block -> palette.size());
        List<Integer> runs = new ArrayList<>();
        T state = states.at(0, y * 16, 0);
        int start = 0;
        for (int index = 1; index <= BLOCKS; index++) {
            T next = index < BLOCKS ? states.at(index & 15, y * 16 + (index >> 8), index >> 4 & 15) : null;
            if (!state.equals(next)) {
                runs.add(index - start);
                runs.add(indices.computeIfAbsent(state, indexOf));
                start = index;
                state = next;
            }
        }
        return new Section(Map.of("y", y, "palette", palette.keySet(), "runs", runs));
    }

    /** A hash by which to tell whether a chunk has changed. */
    static UUID digest(List<Section> sections) {
        return UUID.nameUUIDFromBytes(Json.write(sections).getBytes(StandardCharsets.UTF_8));
    }

    Map<String, Object> fields() {
        return fields;
    }
}
