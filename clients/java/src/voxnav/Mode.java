// Generated from service/openapi.json by `python3 clients/codegen`. Do not edit.

package voxnav;

/** The values of a field of the type <code>Mode</code>. */
public enum Mode { WALK, SWIM, FLY, AQUATIC }
