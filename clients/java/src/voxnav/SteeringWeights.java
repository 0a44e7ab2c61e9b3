// Generated from service/openapi.json by `python3 clients/codegen`. Do not edit.

package voxnav;

import java.util.Map;

/** The weights of the steering behaviours, and their reach. Each method gives a changed copy. */
public final class SteeringWeights extends Fields {
    /** With no field set. */
    public static final SteeringWeights DEFAULT = new SteeringWeights(Map.of());

    private SteeringWeights(Map<String, ?> fields) {
        super(fields);
    }

    /** Towards the middle of its group; 1 if absent. */
    public SteeringWeights cohesion(double cohesion) {
        return with("cohesion", cohesion);
    }

    /** How near a member of its group must be to attract it; 10 if absent. */
    public SteeringWeights cohesionDistance(double cohesionDistance) {
        return with("cohesionDistance", cohesionDistance);
    }

    /** Away from what it flees; 2 if absent. */
    public SteeringWeights flee(double flee) {
        return with("flee", flee);
    }

    /** Agents of one group keep together. */
    public SteeringWeights group(String group) {
        return with("group", group);
    }

    /** Round bodies that it would run into; 2.5 if absent. */
    public SteeringWeights obstacleAvoidance(double obstacleAvoidance) {
        return with("obstacleAvoidance", obstacleAvoidance);
    }

    /** Towards the path; 1 if absent. */
    public SteeringWeights seek(double seek) {
        return with("seek", seek);
    }

    /** Away from neighbours; 1.5 if absent. */
    public SteeringWeights separation(double separation) {
        return with("separation", separation);
    }

    /** How near a neighbour must be to repel it; 2.5 if absent. */
    public SteeringWeights separationDistance(double separationDistance) {
        return with("separationDistance", separationDistance);
    }

    /** Any field, by its name in the HTTP API. */
    public SteeringWeights with(String name, Object value) {
        return new SteeringWeights(changed(name, value));
    }
}
