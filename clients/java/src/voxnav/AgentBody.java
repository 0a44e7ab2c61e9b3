// Generated from service/openapi.json by `python3 clients/codegen`. Do not edit.

package voxnav;

import java.util.Map;

/** Each method gives a changed copy. */
public final class AgentBody extends Fields {
    public AgentBody(Vec position) {
        super(Map.of("position", position));
    }

    private AgentBody(Map<String, ?> fields) {
        super(fields);
    }

    /** Whether it takes off for a target that is distant, airborne or out of walking reach. */
    public AgentBody canFly(boolean canFly) {
        return with("canFly", canFly);
    }

    /** Whether it swims, rather than walk along the bottom. */
    public AgentBody canSwim(boolean canSwim) {
        return with("canSwim", canSwim);
    }

    public AgentBody movement(Movement movement) {
        return with("movement", movement);
    }

    public AgentBody options(Options options) {
        return with("options", options);
    }

    /** Whether it makes way for others that press into it; true if absent. */
    public AgentBody pushable(boolean pushable) {
        return with("pushable", pushable);
    }

    /** In blocks a second; 1.3 times <code>walkSpeed</code> if absent. */
    public AgentBody sprintSpeed(double sprintSpeed) {
        return with("sprintSpeed", sprintSpeed);
    }

    public AgentBody steering(SteeringWeights steering) {
        return with("steering", steering);
    }

    /**
     * Whether it stands before a shut door, after its <code>door</code> event, until the world shows that open or
     * gone.
     */
    public AgentBody waitsAtDoors(boolean waitsAtDoors) {
        return with("waitsAtDoors", waitsAtDoors);
    }

    /** In blocks a second; 4.3 if absent. */
    public AgentBody walkSpeed(double walkSpeed) {
        return with("walkSpeed", walkSpeed);
    }

    /** Any field, by its name in the HTTP API. */
    public AgentBody with(String name, Object value) {
        return new AgentBody(changed(name, value));
    }
}
