// Generated from service/openapi.json by `python3 clients/codegen`. Do not edit.

package voxnav;

import java.util.Map;

/** What the lie of the land costs a walker. An empty object prices slope alone. Each method gives a changed copy. */
public final class TerrainOptions extends Fields {
    /** With no field set. */
    public static final TerrainOptions DEFAULT = new TerrainOptions(Map.of());

    private TerrainOptions(Map<String, ?> fields) {
        super(fields);
    }

    /** Distance costs <code>1 + coverPreference × (1 - cover)</code> times as much; 0 if absent. */
    public TerrainOptions coverPreference(double coverPreference) {
        return with("coverPreference", coverPreference);
    }

    /** The steepest travel that is allowed, up or down, in degrees. */
    public TerrainOptions maxSlope(double maxSlope) {
        return with("maxSlope", maxSlope);
    }

    /** The multiplier of distance where cover is under 0.25; 1 if absent. */
    public TerrainOptions openGroundPenalty(double openGroundPenalty) {
        return with("openGroundPenalty", openGroundPenalty);
    }

    /** Avoids ground that stands above what lies this far to either side; 0, as if absent, does not. */
    public TerrainOptions ridgelineRadius(double ridgelineRadius) {
        return with("ridgelineRadius", ridgelineRadius);
    }

    /** Distance costs <code>1 + slopeCost × degrees</code>; 0.15 if absent. */
    public TerrainOptions slopeCost(double slopeCost) {
        return with("slopeCost", slopeCost);
    }

    /** Any field, by its name in the HTTP API. */
    public TerrainOptions with(String name, Object value) {
        return new TerrainOptions(changed(name, value));
    }
}
