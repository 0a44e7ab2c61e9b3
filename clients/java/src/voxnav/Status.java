package voxnav;

import java.util.Locale;

/** How a search ended. */
public enum Status {
    NOT_COMPUTED, SUCCESS, CLOSEST, NO_PATH, TOO_FAR;

    static Status read(Object wire) {
        return valueOf(((String) wire).replaceAll("[A-Z]", "_$0").toUpperCase(Locale.ROOT));
    }
}
