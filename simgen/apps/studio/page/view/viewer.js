// A canvas with a camera that orbits. It draws only when something has changed.
import * as three from "../vendor/three.js";
import { simplifyGeometry, worldMesh } from "./shapes.js";

const OBLIQUE = new three.Vector3(0.27, -0.62, 0.74).normalize();
const OVERHEAD = new three.Vector3(0, -1e-3, 1).normalize();
const CLICK_PIXELS = 4;
// What a browser with no GPU is given to draw while the view is dragged.
const SIMPLIFIED_TRIANGLES = 20000;

export class Viewer {
  #layers = new Map();
  #scene = new three.Scene();
  // Lambert's law divides by pi, and simgen's amounts of light do not.
  #sun = new three.DirectionalLight("white", 0.8 * Math.PI);
  #sky = new three.HemisphereLight("white", "white", 1.25 * Math.PI);
  #camera = new three.PerspectiveCamera(35);
  #isDue = false;
  #isDragged = false;
  #renderer;
  #controls;
  #resizing;

  /** It throws if the browser has no WebGL. `onPick` is given the object that was clicked, and `onMove` the new pose. */
  constructor(parent, { onPick, onMove }) {
    this.#renderer = new three.WebGLRenderer({ antialias: true, alpha: true });
    this.#renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    Object.assign(this.#renderer.shadowMap, { enabled: true, autoUpdate: false });
    const canvas = parent.appendChild(this.#renderer.domElement);
    this.#camera.up.set(0, 0, 1);
    this.#controls = new three.OrbitControls(this.#camera, canvas);
    Object.assign(this.#controls, { maxPolarAngle: 0.49 * Math.PI, minDistance: 1, screenSpacePanning: false, zoomToCursor: true });
    this.#controls.addEventListener("change", () => this.#redraw());
    this.#controls.addEventListener("start", () => (this.#isDragged = true));
    this.#controls.addEventListener("end", () => {
      this.#isDragged = false;
      this.#redraw();
      onMove(this.pose);
    });
    this.#sky.position.set(0, 0, 1);
    this.#sun.castShadow = true;
    this.#sun.shadow.mapSize.set(2048, 2048);
    this.#scene.add(this.#sky, this.#sun, this.#sun.target);
    let pressed;
    canvas.addEventListener("pointerdown", (event) => (pressed = event));
    canvas.addEventListener("click", (event) => {
      if (Math.hypot(event.x - pressed.x, event.y - pressed.y) < CLICK_PIXELS) onPick(this.#objectAt(event));
    });
    this.#resizing = new ResizeObserver(() => this.#resize(parent));
    this.#resizing.observe(parent);
    this.#resize(parent);
  }

  show(scenery) {
    this.scenery = scenery;
    const mesh = worldMesh(scenery);
    this.set("world", mesh);
    const isHeavy = scenery.triangles > 2 * SIMPLIFIED_TRIANGLES && this.#hasNoGpu();
    this.set("simplified", isHeavy && new three.Mesh(simplifyGeometry(mesh.geometry, SIMPLIFIED_TRIANGLES), mesh.material));
    this.whole = new three.Box3().setFromObject(mesh);
    const { center, radius } = this.whole.getBoundingSphere(new three.Sphere());
    this.#sun.target.position.copy(center);
    this.#sun.position.fromArray(scenery.light.to_sun).multiplyScalar(radius).add(center);
    this.#sun.color.fromArray(scenery.light.sun);
    this.#sky.color.fromArray(scenery.light.above);
    this.#sky.groundColor.fromArray(scenery.light.below);
    Object.assign(this.#sun.shadow.camera, { left: -radius, right: radius, bottom: -radius, top: radius, near: 0, far: 2 * radius });
    Object.assign(this.#sun.shadow, { normalBias: radius / 400, bias: -5e-4, intensity: 0.8 }).camera.updateProjectionMatrix();
    this.#renderer.shadowMap.needsUpdate = true;
    this.#controls.maxDistance = 12 * radius;
  }

  /** Put something in place of the layer of a name, or with nothing take that away. */
  set(name, content) {
    this.#layers.get(name)?.removeFromParent().traverse((part) => part.geometry?.dispose());
    this.#layers.set(name, content || undefined);
    if (content) this.#scene.add(content);
    this.#redraw();
  }

  get pose() {
    return [this.#camera.position.toArray(), this.#controls.target.toArray()];
  }

  set pose([position, target]) {
    this.#camera.position.fromArray(position);
    this.#controls.target.fromArray(target);
    this.#controls.update();
  }

  frameAll(isOverhead) {
    this.#frame(this.whole, isOverhead ? OVERHEAD : OBLIQUE);
  }

  /** Come close to a layer, from the present side, with some of its surroundings in view. */
  approach(name) {
    const box = new three.Box3().setFromObject(this.#layers.get(name));
    if (!box.isEmpty()) this.#frame(box.expandByVector(new three.Vector3(3, 3, 0)), this.#side());
  }

  /** Look at a point on the ground from the present side, and from no further than `distance`. */
  centre([x, y], distance = Infinity) {
    const away = Math.min(distance, this.#controls.getDistance());
    this.pose = [this.#side().multiplyScalar(away).add({ x, y, z: 0 }).toArray(), [x, y, 0]];
  }

  close() {
    this.#resizing.disconnect();
    this.#controls.dispose();
    this.#renderer.dispose();
    this.#renderer.forceContextLoss();
    this.#renderer = null;
  }

  #hasNoGpu() {
    const context = this.#renderer.getContext();
    const name = context.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? context.RENDERER;
    return /swiftshader|llvmpipe|software|basic render/i.test(context.getParameter(name));
  }

  #side() {
    return this.#camera.position.clone().sub(this.#controls.target).normalize();
  }

  /** From as near as leaves all eight corners in view. */
  #frame(box, side) {
    const centre = box.getCenter(new three.Vector3()).setZ(0);
    const right = new three.Vector3(0, 0, 1).cross(side).normalize();
    const up = side.clone().cross(right);
    const slope = 0.92 * Math.tan(three.MathUtils.degToRad(this.#camera.fov / 2));
    const distances = Array.from({ length: 8 }, (_, bits) => {
      const corner = new three.Vector3(...["x", "y", "z"].map((axis, bit) => box[bits & (1 << bit) ? "max" : "min"][axis])).sub(centre);
      return corner.dot(side) + Math.max(Math.abs(corner.dot(right)) / this.#camera.aspect, Math.abs(corner.dot(up))) / slope;
    });
    this.pose = [centre.clone().addScaledVector(side, Math.max(...distances)).toArray(), centre.toArray()];
  }

  #objectAt({ offsetX, offsetY, target }) {
    if (!this.scenery) return undefined;
    const ray = new three.Raycaster();
    ray.setFromCamera(new three.Vector2((2 * offsetX) / target.clientWidth - 1, 1 - (2 * offsetY) / target.clientHeight), this.#camera);
    const face = ray.intersectObject(this.#layers.get("world"))[0]?.faceIndex;
    return this.scenery.objects.find(({ triangles: [first, count] }) => face >= first && face < first + count);
  }

  #resize({ clientWidth, clientHeight }) {
    if (!clientWidth || !clientHeight) return;
    this.#renderer.setSize(clientWidth, clientHeight, false);
    this.#camera.aspect = clientWidth / clientHeight;
    this.#redraw();
  }

  #redraw() {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      if (!this.#renderer) return;
      this.#isDue = false;
      // Depth is precise only if the near plane keeps in step with the distance.
      const distance = this.#controls.getDistance();
      const across = this.whole?.min.distanceTo(this.whole.max) ?? 1;
      Object.assign(this.#camera, { near: distance / 30, far: 2 * (distance + across) }).updateProjectionMatrix();
      const simplified = this.#layers.get("simplified");
      if (simplified) {
        simplified.visible = this.#isDragged && !this.#renderer.shadowMap.needsUpdate;
        this.#layers.get("world").visible = !simplified.visible;
      }
      this.#renderer.render(this.#scene, this.#camera);
    });
  }
}
