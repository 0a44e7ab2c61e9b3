// Generated from service/openapi.json by `python3 clients/codegen`. Do not edit.

package voxnav;

/** The values of a field of the type <code>MissingChunks</code>. */
public enum MissingChunks { UNKNOWN, AIR }
