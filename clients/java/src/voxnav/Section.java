package voxnav;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** 16 by 16 by 16 blocks. */
public final class Section {
    private static final int BLOCKS = 4096;

    private final Map<String, Object> fields;

    /** Names a block state, such as {@code oak_slab[type=top]}. x and z run from 0 to 15; y is the world's. */
    @FunctionalInterface
    public interface Blocks {
        String at(int x, int y, int z);
    }

    private Section(Map<String, Object> fields) {
        this.fields = fields;
    }

    /** Packs the section whose lowest blocks are at the height {@code y * 16}. */
    public static Section of(int y, Blocks blocks) {
        Map<String, Integer> palette = new LinkedHashMap<>();
        List<Integer> runs = new ArrayList<>();
        String block = blocks.at(0, y * 16, 0);
        int start = 0;
        for (int index = 1; index <= BLOCKS; index++) {
            String next = index < BLOCKS ? blocks.at(index & 15, y * 16 + (index >> 8), index >> 4 & 15) : null;
            if (!block.equals(next)) {
                palette.putIfAbsent(block, palette.size());
                runs.add(index - start);
                runs.add(palette.get(block));
                start = index;
                block = next;
            }
        }
        return new Section(Map.of("y", y, "palette", palette.keySet(), "runs", runs));
    }

    Map<String, Object> fields() {
        return fields;
    }
}
