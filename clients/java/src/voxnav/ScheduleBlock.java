// Generated from service/openapi.json by `python3 clients/codegen`. Do not edit.

package voxnav;

import java.util.Map;

/** Each method gives a changed copy. */
public final class ScheduleBlock extends Fields {
    public ScheduleBlock(String id, int startMinute, String location) {
        super(Map.of("id", id, "startMinute", startMinute, "location", location));
    }

    private ScheduleBlock(Map<String, ?> fields) {
        super(fields);
    }

    public ScheduleBlock activity(String activity) {
        return with("activity", activity);
    }

    public ScheduleBlock behavior(String behavior) {
        return with("behavior", behavior);
    }

    /** Any field, by its name in the HTTP API. */
    public ScheduleBlock with(String name, Object value) {
        return new ScheduleBlock(changed(name, value));
    }
}
