package voxnav;

import java.util.Map;
import java.util.Optional;

/** An NPC that the server walks. What it is told takes effect at the world's next tick. Any thread may use it. */
public final class Agent {
    // The crowd keeps these, under its lock.
    volatile Vec position;
    volatile Answer.AgentReading reading;
    /** The last body and the unfinished order that the server has accepted. */
    Map<String, Object> body;
    Order order;
    /** The chunk round which the others were last sent. */
    Mirror.Place chunk;

    private final Crowd crowd;
    private final String id;

    Agent(Crowd crowd, String id) {
        this.crowd = crowd;
        this.id = id;
    }

    public String id() {
        return id;
    }

    /** Where the last tick left it, or where it has been put since. */
    public Vec position() {
        return position;
    }

    /** All that the last tick said of it: its velocity, yaw, gait and more. */
    public Optional<Answer.AgentReading> reading() {
        return Optional.ofNullable(reading);
    }

    /** Replaces its order, as in {@code give(Order.walkTo(chests).within(1.5))}. */
    public void give(Order next) {
        crowd.give(id, next);
    }

    /** Says where the game has moved the body. The next tick steers it from there, and does not move it. */
    public void report(Vec at) {
        crowd.report(id, at);
    }

    public void remove() {
        crowd.remove(id);
    }
}
