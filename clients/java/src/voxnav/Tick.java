package voxnav;

import java.util.List;

/**
 * What a tick did.
 *
 * @param agents all of the world's; or with {@code changedOnly}, those that read otherwise than before
 * @param errors the orders that were refused, each of which leaves its agent's order as it was
 * @param waiting how many searches are left for later ticks
 */
public record Tick(
        List<Answer.AgentReading> agents, List<Answer.AgentEvent> events, List<RefusedOrder> errors, int waiting,
        long revision) {
    /** The code {@code noWay} means that the order was well formed, but is impossible. */
    public record RefusedOrder(String agent, String code, String detail) { }
}
