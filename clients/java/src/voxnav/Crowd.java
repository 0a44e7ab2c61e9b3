package voxnav;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A client's agents. What they are told waits for the next tick, and stays queued until a tick has delivered it.
 * The server keeps agents only in memory, so one that it has lost is put back where it was, with its order.
 */
final class Crowd {
    /** What waits for a tick, by agent. A body is false for an agent that is to be removed. */
    private record Queue(Map<String, Object> bodies, Map<String, Order> orders) {
        Queue copy() {
            return new Queue(new LinkedHashMap<>(bodies), new LinkedHashMap<>(orders));
        }
    }

    private final Session session;
    private final Caller caller;
    private final Uploader uploader;
    private final Map<String, Agent> agents = new LinkedHashMap<>();
    private final Queue queue = new Queue(new LinkedHashMap<>(), new LinkedHashMap<>());
    /** These are about one tick, and are never sent again. */
    private final Map<String, Vec> reported = new HashMap<>();

    // Only the caller's thread uses these.
    private Queue sent = queue.copy();
    private int losses;
    /** Whether the server may have restarted since the last tick. */
    private boolean doubtful;

    Crowd(Session session, Caller caller, Uploader uploader) {
        this.session = session;
        this.caller = caller;
        this.uploader = uploader;
    }

    synchronized Agent set(String id, AgentBody body) {
        Agent agent = agents.computeIfAbsent(id, name -> new Agent(this, name));
        agent.position = Vec.read(body.get("position"));
        if (Boolean.FALSE.equals(queue.bodies().put(id, new HashMap<>(body)))) {
            // The put replaces a removal that has not been sent, so the old agent's order needs ending.
            give(id, Order.stop());
        }
        return agent;
    }

    synchronized void remove(String id) {
        agents.remove(id);
        queue.bodies().put(id, false);
        reported.remove(id);
        queue.orders().remove(id);
    }

    synchronized void report(String id, Vec position) {
        reported.put(id, position);
    }

    synchronized void give(String id, Order order) {
        queue.orders().put(id, order);
    }

    synchronized CompletableFuture<Tick> tick(int ticks, boolean changedOnly) {
        Map<String, Vec> positions = Map.copyOf(reported);
        reported.clear();
        return caller.submit(() -> run(ticks, changedOnly, positions));
    }

    private Tick run(int ticks, boolean changedOnly, Map<String, Vec> positions) {
        try {
            if (uploader.source() != null) {
                // What is wrong with an order, the tick itself says.
                supplyChunks(positions).forEach(search -> search.exceptionally(error -> null).join());
            }
            var fields = Map.of("ticks", ticks, "changedOnly", changedOnly, "positions", positions);
            var answer = Answer.TickAnswer.read(caller.call("POST", "/tick", () -> draft(fields)));
            return absorb(answer, present(answer, changedOnly));
        } catch (RuntimeException error) {
            doubtful = true;
            throw error;
        }
    }

    /** Removes the agents, if the server can be reached. */
    void close() {
        Map<String, Object> removals;
        synchronized (this) {
            List.copyOf(agents.keySet()).forEach(this::remove);
            removals = queue.copy().bodies();
            queue.bodies().clear();
        }
        try {
            if (!removals.isEmpty()) {
                uploader.http().call("POST", "/tick", Map.of("ticks", 0, "changedOnly", true, "agents", removals));
            }
        } catch (VoxnavException ignored) {
            // A server that has stopped has no agents.
        }
    }

    /** A tick does not say which chunks it lacks. So those round each agent go first, and those on a new way. */
    private synchronized List<CompletableFuture<?>> supplyChunks(Map<String, Vec> positions) {
        var foresight = new Foresight(uploader.mirror());
        List<CompletableFuture<?>> searches = new ArrayList<>();
        for (Agent agent : agents.values()) {
            Vec at = positions.getOrDefault(agent.id(), agent.position);
            var request = new HashMap<>(Map.of("from", Json.copy(at)));
            if (!Mirror.Place.of(at).equals(agent.chunk)) {
                agent.chunk = Mirror.Place.of(at);
                foresight.foresee(request);
            }
            Order order = queue.orders().get(agent.id());
            if (order instanceof Order.WalkTo && !order.equals(agent.order)) {
                request.putAll(order);
                request.put("op", "isReachable");
                request.put("options", optionsOf(Json.map(queue.bodies().getOrDefault(agent.id(), agent.body)), order));
                searches.add(session.askFromWithin(request));
            } else if (order != null && !order.equals(agent.order)) {
                Agent target = agents.get(order.get("target"));
                request.put("to", target == null ? null : Json.copy(target.position));
                request.put("radius", order.getOrDefault("radius", order.get("distance")));
                foresight.foresee(request);
            }
        }
        return searches;
    }

    private static Map<String, Object> optionsOf(Map<String, Object> body, Order order) {
        var options = new HashMap<>(Json.map(body.getOrDefault("options", Map.of())));
        options.putAll(Json.map(order.getOrDefault("options", Map.of())));
        if (Boolean.TRUE.equals(body.get("canFly"))) {
            options.put("mode", Mode.FLY);
        } else if (Boolean.TRUE.equals(body.get("canSwim"))) {
            options.put("mode", Mode.SWIM);
        }
        return options;
    }

    private synchronized Object draft(Map<String, ?> fields) {
        if (losses != session.losses()) {
            losses = session.losses();
            agents.values().forEach(this::putBack);
        }
        sent = queue.copy();
        var commands = sent.orders().entrySet().stream().map(each -> each.getValue().changed("agent", each.getKey()));
        var body = new HashMap<String, Object>(fields);
        body.putAll(Map.of("agents", sent.bodies(), "commands", commands.toList()));
        return body;
    }

    private void take(Answer.TickAnswer answer) {
        Set<String> refused = answer.agentErrors().stream().map(Answer.AgentRefusal::id).collect(Collectors.toSet());
        sent.bodies().forEach((id, body) -> {
            dequeue(queue.bodies(), id, body);
            if (agents.containsKey(id) && body instanceof Map && !refused.contains(id)) {
                agents.get(id).body = Json.map(body);
            }
        });
        agents.values().removeIf(agent -> agent.body == null && !queue.bodies().containsKey(agent.id()));
        for (Answer.AgentReading reading : answer.agents()) {
            Agent agent = agents.get(reading.id());
            if (agent != null && !queue.bodies().containsKey(agent.id())) {
                agent.reading = reading;
                agent.position = reading.position();
            }
        }
    }

    /** The agents that the server has, or null if nothing suggests that it has restarted with its stored worlds. */
    private Set<String> present(Answer.TickAnswer answer, boolean changedOnly) {
        List<Answer.AgentReading> readings = answer.agents();
        if (changedOnly) {
            doubtful |= !answer.unknown().isEmpty()
                    || answer.errors().stream().anyMatch(error -> error.code().equals("noSuchAgent"));
            if (!doubtful) {
                return null;
            }
            try {
                readings = Answer.AgentList.read(uploader.http().call("GET", "/agents", null)).agents();
            } catch (VoxnavException askAgainNextTick) {
                return null;
            }
        }
        doubtful = false;
        return readings.stream().map(Answer.AgentReading::id).collect(Collectors.toSet());
    }

    private synchronized Tick absorb(Answer.TickAnswer answer, Set<String> present) {
        take(answer);
        Set<String> lost = agents.values().stream()
                .filter(agent -> present != null && agent.body != null && !present.contains(agent.id()))
                .map(Agent::id).collect(Collectors.toSet());
        List<String> ordered = List.copyOf(sent.orders().keySet());
        for (int index = 0; index < ordered.size(); index++) {
            String id = ordered.get(index);
            if (answer.accepted().get(index) && agents.containsKey(id)) {
                agents.get(id).order = sent.orders().get(id);
            }
            if (!lost.contains(id)) {
                dequeue(queue.orders(), id, sent.orders().get(id));
            }
        }
        for (Answer.AgentEvent event : answer.events()) {
            Agent agent = agents.get(event.agent());
            if (agent != null && ends(event.type(), agent.order)) {
                agent.order = null;
            }
        }
        lost.stream().map(agents::get).forEach(this::putBack);
        var errors = Stream.concat(
                answer.agentErrors().stream().map(error -> new Tick.Refusal(error.id(), error.code(), error.detail())),
                answer.errors().stream()
                        .map(error -> new Tick.Refusal(ordered.get(error.index()), error.code(), error.detail()))
                        .filter(error -> !lost.contains(error.agent())));
        return new Tick(answer.agents(), answer.events(), errors.toList(), answer.waiting(), answer.revision());
    }

    /** Leaves whatever has replaced the delivered value meanwhile, even if it is equal. */
    private static <T> void dequeue(Map<String, T> queued, String id, T delivered) {
        queued.computeIfPresent(id, (key, value) -> value == delivered ? null : value);
    }

    private static boolean ends(String event, Order order) {
        return event.equals("arrived") || event.equals("stopped")
                || event.equals("stuck") && order instanceof Order.WalkTo;
    }

    private void putBack(Agent agent) {
        if (agent.body != null) {
            var body = new HashMap<>(agent.body);
            body.put("position", agent.position);
            queue.bodies().putIfAbsent(agent.id(), body);
        }
        if (agent.order != null) {
            queue.orders().putIfAbsent(agent.id(), agent.order);
        }
    }
}
