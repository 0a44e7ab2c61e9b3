// Generated from service/openapi.json by `python3 clients/codegen`. Do not edit.

package voxnav;

/** The values of a field of the type <code>Style</code>. */
public enum Style { NATURAL, SHORTEST }
