// The three programs. Positions reach them relative to the eye, so that 32 bits are enough far from the origin.

const COMMON = `#version 300 es
precision highp float;
uniform mat4 matrix;
uniform vec3 offset;
`;

/** Fades towards the edge of the range. \`centre\` is the camera's target. */
const FRAGMENT = `${COMMON}
uniform vec3 centre;
uniform float range;
uniform float opacity;
uniform vec3 sky;
in vec3 place;
in vec4 tint;
out vec4 pixel;
float haze() { return smoothstep(0.8 * range, range, distance(place.xz, centre.xz)); }
`;

/** Vertices are in sixteenths of a block, and w is the axis that their face is across. */
export const BLOCKS = [
  `${COMMON}
  layout(location = 0) in vec4 position;
  layout(location = 1) in vec4 colour;
  out vec3 place;
  out vec4 tint;
  out vec2 grid;
  void main() {
    vec3 local = position.xyz / 16.0;
    grid = position.w == 0.0 ? local.yz : position.w == 1.0 ? local.xz : local.xy;
    place = local + offset;
    tint = colour;
    gl_Position = matrix * vec4(place, 1.0);
  }`,
  `${FRAGMENT}
  in vec2 grid;
  void main() {
    vec2 size = max(fwidth(grid), 1e-5);
    vec2 away = abs(fract(grid + 0.5) - 0.5) / size;
    float seam = (1.0 - min(min(away.x, away.y), 1.0)) * (1.0 - smoothstep(0.03, 0.15, max(size.x, size.y)));
    pixel = vec4(mix(tint.rgb * (1.0 - 0.14 * seam), sky, haze()), tint.a);
  }`,
];

/** Quads with a rim. */
export const PANELS = [
  `${COMMON}
  layout(location = 0) in vec3 position;
  layout(location = 1) in vec4 colour;
  out vec3 place;
  out vec4 tint;
  out vec2 corner;
  void main() {
    int index = gl_VertexID & 3;
    corner = vec2(index >> 1, ((index + 1) >> 1) & 1);
    place = position + offset;
    tint = colour;
    // Towards the eye, so that it wins against the floor that it lies on at any distance.
    gl_Position = matrix * vec4(place * 0.998, 1.0);
  }`,
  `${FRAGMENT}
  in vec2 corner;
  void main() {
    vec2 away = min(corner, 1.0 - corner) / max(fwidth(corner), 1e-6);
    float rim = (1.0 - smoothstep(0.3, 1.3, min(away.x, away.y))) * (1.0 - 0.75 * smoothstep(25.0, 110.0, length(place)));
    pixel = vec4(mix(tint.rgb, vec3(1.0), 0.35 * rim), mix(tint.a, 0.9, rim) * opacity * (1.0 - haze()));
  }`,
];

/** Each line is a quad of one width on the screen. w is half that width in pixels. */
export const LINES = [
  `${COMMON}
  layout(location = 0) in vec4 start;
  layout(location = 1) in vec4 colour;
  layout(location = 2) in vec3 end;
  uniform vec2 screen;
  uniform float swell;
  uniform vec4 ink;
  out vec3 place;
  out vec4 tint;
  const float NEAR = 0.2;
  void main() {
    int index = gl_VertexID & 3;
    bool isEnd = index >= 2;
    float side = index == 1 || index == 2 ? 1.0 : -1.0;
    vec4 a = matrix * vec4((start.xyz + offset) * 0.995, 1.0);
    vec4 b = matrix * vec4((end + offset) * 0.995, 1.0);
    if (a.w < NEAR && b.w > NEAR) a = mix(a, b, (NEAR - a.w) / (b.w - a.w));
    if (b.w < NEAR && a.w > NEAR) b = mix(b, a, (NEAR - b.w) / (a.w - b.w));
    vec2 along = normalize((b.xy / b.w - a.xy / a.w) * screen + 1e-6);
    vec2 outward = vec2(-along.y, along.x) * side + along * (isEnd ? 1.0 : -1.0);
    gl_Position = isEnd ? b : a;
    gl_Position.xy += outward * (start.w + swell) * 2.0 / screen * gl_Position.w;
    place = (isEnd ? end : start.xyz) + offset;
    tint = vec4(mix(colour.rgb, ink.rgb, ink.a), colour.a);
  }`,
  `${FRAGMENT}
  void main() { pixel = vec4(tint.rgb, tint.a * opacity * (1.0 - haze())); }`,
];
