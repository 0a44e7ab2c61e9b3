package voxnav;

import java.util.List;

/**
 * What a tick did.
 *
 * @param agents all of the world's; or with {@code changedOnly}, those that read otherwise than before
 * @param errors the bodies and orders that were refused, each of which leaves its agent as it was
 * @param waiting how many searches are left for later ticks
 */
public record Tick(
        List<Answer.AgentReading> agents, List<Answer.AgentEvent> events, List<Refusal> errors, int waiting,
        long revision) {
    /** The code {@code noWay} means that an order was well formed, but is impossible. */
    public record Refusal(String agent, String code, String detail) { }
}
