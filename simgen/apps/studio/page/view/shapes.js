// What the 3D view draws. Metres, z up, as everywhere in simgen.
import * as three from "../vendor/three.js";

export const COLOURS = { route: "#1d63c9", path: "#e8590c", goal: "#15803d", free: "#2fb56a", cutOff: "#f59f00", mark: "#e6007a" };

const ABOVE_FLOOR = 0.03;
const THROUGH = 0.42;
const OVERLAID = { transparent: true, depthWrite: false, polygonOffset: true, polygonOffsetFactor: -2, polygonOffsetUnits: -2 };
const LINEAR = Float32Array.from({ length: 256 }, (_, level) => new three.Color().setRGB(level / 255, 0, 0, "srgb").r);

/** Reads what `scenery.py` wrote. */
export function readScenery(buffer) {
  const length = new DataView(buffer).getUint32(0, true);
  const head = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length)));
  const corners = new Float32Array(buffer, 4 + length, 9 * head.triangles);
  return { ...head, corners, colours: new Uint8Array(buffer, 4 + length + corners.byteLength) };
}

function triangles(corners) {
  return new three.BufferGeometry().setAttribute("position", new three.BufferAttribute(corners, 3));
}

export const group = (parts) => parts.reduce((whole, part) => whole.add(part), new three.Group());

/** The whole world as one mesh, so that a city costs one draw call. */
export function worldMesh({ corners, colours }) {
  const linear = new Float32Array(corners.length);
  for (let at = 0; at < linear.length; at++) linear[at] = LINEAR[colours[3 * Math.floor(at / 9) + (at % 3)]];
  const geometry = triangles(corners).setAttribute("color", new three.BufferAttribute(linear, 3));
  geometry.computeVertexNormals();
  const mesh = new three.Mesh(geometry, material(three.MeshLambertMaterial, { vertexColors: true, side: three.DoubleSide }));
  return Object.assign(mesh, { castShadow: true, receiveShadow: true });
}

/** The same geometry with only its largest triangles, in their order. */
export function simplifyGeometry(geometry, most) {
  const corners = geometry.attributes.position.array;
  const areas = Float32Array.from({ length: corners.length / 9 }, (_, face) => {
    const side = (corner, axis) => corners[9 * face + 3 * corner + axis] - corners[9 * face + axis];
    const crossed = (a, b) => side(1, a) * side(2, b) - side(1, b) * side(2, a);
    return Math.hypot(crossed(0, 1), crossed(1, 2), crossed(2, 0));
  });
  const least = areas.toSorted().at(-most);
  const kept = [...areas.keys()].filter((face) => areas[face] >= least).flatMap((face) => [3 * face, 3 * face + 1, 3 * face + 2]);
  const simplified = new three.BufferGeometry().setIndex(kept);
  simplified.attributes = geometry.attributes;
  return simplified.toNonIndexed();
}

// Materials are shared and never disposed of. Otherwise their shaders would be compiled again at each step of an agent.
const materials = new Map();

function material(Kind, settings) {
  const key = Kind.name + JSON.stringify(settings);
  if (!materials.has(key)) materials.set(key, new Kind(settings));
  return materials.get(key);
}

/** A shape, drawn twice: in full where it is in sight, and faintly through whatever hides it. */
function showingThrough(Shape, geometry, Material, { opacity = 1, ...settings }, renderOrder) {
  const passes = [{ opacity }, { opacity: opacity * THROUGH, depthTest: false }].map((pass) => {
    const shape = new Shape(geometry, material(Material, { ...OVERLAID, ...settings, ...pass }));
    return Object.assign(shape, { renderOrder });
  });
  return group(passes);
}

function tint(geometry, color, opacity) {
  return new three.Mesh(geometry, material(three.MeshBasicMaterial, { color, opacity, side: three.DoubleSide, ...OVERLAID }));
}

/** `flat` has x and y of each corner of some triangles. */
export function area(flat, colour) {
  const corners = Float32Array.from({ length: 1.5 * flat.length }, (_, at) => (at % 3 === 2 ? ABOVE_FLOOR : flat[at - Math.floor(at / 3)]));
  return tint(triangles(corners), colour, 0.55);
}

/** `ends` has x, y and z of both ends of each, and `linewidth` is in pixels. */
function segments(ends, color, linewidth) {
  if (!ends.length) return group([]);
  return showingThrough(three.LineSegments2, new three.LineSegmentsGeometry().setPositions(ends), three.LineMaterial, { color, linewidth }, 2);
}

/** Each of the `paths` is a list of [x, y]. */
export function lines(paths, colour, width) {
  const legs = (path) => path.slice(1).flatMap((point, at) => [...path[at], 2 * ABOVE_FLOOR, ...point, 2 * ABOVE_FLOOR]);
  return segments(paths.flatMap(legs), colour, width);
}

export function disc([x, y], radius, color, opacity) {
  const geometry = new three.CircleGeometry(radius, 24).translate(x, y, ABOVE_FLOOR);
  return showingThrough(three.Mesh, geometry, three.MeshBasicMaterial, { color, opacity }, 3);
}

/** A body with an arrow on top, at [x, y, yaw in degrees]. */
export function agent([x, y, yaw], [radius, height]) {
  const body = new three.CylinderGeometry(radius, radius, height, 24).rotateX(Math.PI / 2).translate(0, 0, height / 2);
  const arrow = new three.ConeGeometry(0.6 * radius, 2.4 * radius, 16).rotateZ(-Math.PI / 2).translate(0.8 * radius, 0, height + 0.3 * radius);
  const parts = [[body, COLOURS.path], [arrow, "#1c1917"]].map(([shape, color], at) => {
    const placed = shape.rotateZ(three.MathUtils.degToRad(yaw)).translate(x, y, 0);
    return showingThrough(three.Mesh, placed, three.MeshBasicMaterial, { color }, 4 + at);
  });
  return group(parts);
}

/** Marks the objects, rooms and doors with some `ids`, and the spot `at`. It gives the marks, and the ids that it found. */
export function highlights(scenery, { ids, at }) {
  const [objects, places] = [scenery.objects, scenery.places].map((all) => all.filter((each) => ids.includes(each.id)));
  const parts = objects.flatMap(({ triangles: [first, count], at: [x, y, z], yaw, size }) => {
    const box = new three.BoxGeometry(...size).rotateZ(three.MathUtils.degToRad(yaw)).translate(x, y, z + size[2] / 2);
    const edges = segments(new three.EdgesGeometry(box).attributes.position.array, COLOURS.mark, 2);
    return [edges, tint(triangles(scenery.corners.slice(9 * first, 9 * (first + count))), COLOURS.mark, 0.55)];
  });
  for (const { outline } of places) {
    parts.push(outline.length > 1 ? lines([[...outline, outline[0]]], COLOURS.mark, 3) : disc(outline[0], 0.4, COLOURS.mark, 0.6));
  }
  if (at) parts.push(disc(at, 0.25, COLOURS.mark, 0.8));
  return { marks: group(parts), found: [...objects, ...places] };
}
