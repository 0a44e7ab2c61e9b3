// Generated from service/openapi.json by `python3 clients/codegen`. Do not edit.

package voxnav;

import java.util.List;
import java.util.Map;

/** Each method gives a changed copy. */
public final class ScheduleDay extends Fields {
    public ScheduleDay(String id) {
        super(Map.of("id", id));
    }

    private ScheduleDay(Map<String, ?> fields) {
        super(fields);
    }

    /** In any order. Each lasts until the next one starts, round the clock. */
    public ScheduleDay blocks(List<ScheduleBlock> blocks) {
        return with("blocks", blocks);
    }

    /** Any field, by its name in the HTTP API. */
    public ScheduleDay with(String name, Object value) {
        return new ScheduleDay(changed(name, value));
    }
}
