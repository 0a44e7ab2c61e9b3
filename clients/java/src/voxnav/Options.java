// Generated from service/openapi.json by `python3 clients/codegen`. Do not edit.

package voxnav;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The body, its abilities and its preferences. The defaults are a Minecraft player's. Each method gives a changed copy.
 */
public final class Options extends Fields {
    /** With no field set. */
    public static final Options DEFAULT = new Options(Map.of());

    private Options(Map<String, ?> fields) {
        super(fields);
    }

    /** Multiplies the distance covered under a label. Infinity forbids it. */
    public Options cost(String label, double cost) {
        var costs = new HashMap<>(Json.map(getOrDefault("costs", Map.of())));
        costs.put(label, cost);
        return with("costs", costs);
    }

    /** Whether it climbs ladders, vines and scaffolding; true if absent. */
    public Options canClimb(boolean canClimb) {
        return with("canClimb", canClimb);
    }

    /** Whether every wall is a ladder, as it is to a spider; false if absent. */
    public Options canClimbWalls(boolean canClimbWalls) {
        return with("canClimbWalls", canClimbWalls);
    }

    /** On, as if absent: steps up to the jump height, and gaps. Off: steps up to the step height. */
    public Options canJump(boolean canJump) {
        return with("canJump", canJump);
    }

    /** Whether doors, gates and hatches count as open; false if absent. */
    public Options canOpenDoors(boolean canOpenDoors) {
        return with("canOpenDoors", canOpenDoors);
    }

    /** Multipliers of distance by label. In a key, * stands for any run of characters of a block's name. */
    public Options costs(Map<String, ?> costs) {
        return with("costs", costs);
    }

    /** The body's height, rounded up to 0.1; 1.8 if absent. */
    public Options height(double height) {
        return with("height", atLeast(height, 0.2));
    }

    /** The highest step of a body that can jump, rounded down to 0.05; 1.2 if absent. */
    public Options jumpHeight(double jumpHeight) {
        return with("jumpHeight", jumpHeight);
    }

    /** The room that a natural path keeps beside the body, where there is room; 0.2 if absent. */
    public Options margin(double margin) {
        return with("margin", margin);
    }

    /** The longest single fall, rounded down; 3 if absent. */
    public Options maxDrop(double maxDrop) {
        return with("maxDrop", maxDrop);
    }

    /** The widest gap that is jumped; 1 if absent. From 2 up, jumps also go from corner to corner. */
    public Options maxGap(int maxGap) {
        return with("maxGap", maxGap);
    }

    /** The most tiles that the call may build; 400 if absent in a request, 4096 on the command line. */
    public Options maxTiles(int maxTiles) {
        return with("maxTiles", maxTiles);
    }

    /** What the body moves through; walk if absent. */
    public Options mode(Mode mode) {
        return with("mode", mode);
    }

    /** Which of them do, by names in which * is any run of characters; all that open by hand if absent. */
    public Options opens(List<String> opens) {
        return with("opens", opens);
    }

    /** Takes a path that falls short of the target instead of none. */
    public Options partial(boolean partial) {
        return with("partial", partial);
    }

    /** Half the body's width, rounded up to 0.05; 0.3 if absent. */
    public Options radius(double radius) {
        return with("radius", atLeast(radius, 0.1));
    }

    /** Rounds corners, with a waypoint at each spacing, or 0.5 if that is 0. */
    public Options smooth(boolean smooth) {
        return with("smooth", smooth);
    }

    /** The longest stretch of walking between waypoints, at least 0.1; 0, as if absent, gives only corners. */
    public Options spacing(double spacing) {
        return with("spacing", spacing);
    }

    /** The highest step that needs no jump, rounded down to 0.05; 0.6 if absent. */
    public Options stepHeight(double stepHeight) {
        return with("stepHeight", stepHeight);
    }

    /** Adds a waypoint just before and just after each rise or fall over 0.6. */
    public Options steps(boolean steps) {
        return with("steps", steps);
    }

    /** Which of the allowed paths is chosen; natural if absent. */
    public Options style(Style style) {
        return with("style", style);
    }

    /** Makes slopes and exposed ground cost more to walk. */
    public Options terrain(TerrainOptions terrain) {
        return with("terrain", terrain);
    }

    /** Any field, by its name in the HTTP API. */
    public Options with(String name, Object value) {
        return new Options(changed(name, value));
    }
}
