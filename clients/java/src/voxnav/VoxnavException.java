package voxnav;

import java.util.Map;

/** A refusal by the server; or, with status 0, the code {@code unreachable}, {@code closed} or {@code tooFar}. */
public final class VoxnavException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int status;
    private final String code;

    VoxnavException(int status, String code, String detail) {
        super(detail);
        this.status = status;
        this.code = code;
    }

    static VoxnavException read(int status, Map<String, Object> problem) {
        return new VoxnavException(status, String.valueOf(problem.get("code")), String.valueOf(problem.get("detail")));
    }

    static VoxnavException closed() {
        return new VoxnavException(0, "closed", "the world is closed");
    }

    /** An answer's field, which is null when the query ran out of tiles. */
    static Object unlessTooFar(Object field) {
        if (field == null) {
            throw new VoxnavException(0, "tooFar", "the query needs more than maxTiles; asking again gets further");
        }
        return field;
    }

    /** The HTTP status, or 0. */
    public int status() {
        return status;
    }

    /** A stable name for the cause. */
    public String code() {
        return code;
    }

    /** Whether the fault is in what was sent, so that sending it again cannot help. */
    boolean isRefusal() {
        return status == 400 || status == 413;
    }
}
