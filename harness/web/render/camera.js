// Cameras: through a player's eyes, or in orbit around a point.

import { RADIANS_PER_DEGREE, add, axes, clamp, dot, measuring, scale, subtract } from "./vector.js";

/** @import { Camera, Level, Player, Vec3 } from "./types.js" */

/** About 103 degrees across a 16:9 screen, as in Valorant and Overwatch. */
export const DEFAULT_FOV = 70.5;
const NEAR_METRES = 0.05;
const ORBIT_FOV = 50;
const DEGREES_PER_PIXEL = 0.3;
const DEGREES_PER_KEY = 5;
const ZOOM_PER_STEP = 1.15;

/** @type {(level: Level, player: Player) => Camera} */
export function firstPerson(level, { id, feet, yaw, pitch }) {
  return { eye: add(feet, [0, level.eye_height, 0]), yaw, pitch, player: id };
}

/** A camera that circles a point. */
export class Orbit {
  yaw = 30;
  pitch = -35;
  distance = 12;

  /** @type {(target: Vec3) => Camera} */
  camera(target) {
    const { yaw, pitch } = this;
    const eye = add(target, scale(axes(yaw, pitch).forward, -this.distance));
    return { eye, yaw, pitch, fov: ORBIT_FOV, overview: true };
  }

  /**
   * Lets dragging and the arrow keys turn it, and the wheel, + and - zoom it.
   * @param {HTMLElement} element It needs a `tabindex` to get the keys.
   * @param {() => void} moved
   */
  steerFrom(element, moved) {
    /** @type {(yaw: number, pitch: number, steps: number) => void} */
    const move = (yaw, pitch, steps) => {
      this.yaw += yaw;
      this.pitch = clamp(this.pitch + pitch, -89, 10);
      this.distance = clamp(this.distance * ZOOM_PER_STEP ** steps, 1.5, 300);
      moved();
    };
    /** @type {Record<string, [number, number, number] | undefined>} */
    const keys = {
      ArrowLeft: [DEGREES_PER_KEY, 0, 0],
      ArrowRight: [-DEGREES_PER_KEY, 0, 0],
      ArrowUp: [0, -DEGREES_PER_KEY, 0],
      ArrowDown: [0, DEGREES_PER_KEY, 0],
      "+": [0, 0, -1],
      "=": [0, 0, -1],
      "-": [0, 0, 1],
    };
    element.addEventListener("keydown", (event) => {
      const step = keys[event.key];
      if (!step || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      move(...step);
    });
    element.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
      if (buttons & 1) move(movementX * DEGREES_PER_PIXEL, -movementY * DEGREES_PER_PIXEL, 0);
    });
    element.addEventListener("wheel", (event) => {
      // Until it has the focus, the wheel scrolls the page past it.
      if (document.activeElement !== element) return;
      event.preventDefault();
      move(0, 0, Math.sign(event.deltaY));
    });
  }
}

/**
 * The camera's axes, scaled so that the edges of the picture are at 1 for a depth of 1.
 * @param {Camera} camera
 * @param {number} aspect
 */
function lens({ yaw, pitch, fov = DEFAULT_FOV }, aspect) {
  const { right, up, forward } = axes(yaw, pitch);
  const zoom = 1 / Math.tan((fov / 2) * RADIANS_PER_DEGREE);
  return { right: scale(right, zoom / aspect), up: scale(up, zoom), forward };
}

/**
 * From the world to clip space, with no far plane.
 * @type {(camera: Camera, aspect: number) => number[]}
 */
export function viewProjection(camera, aspect) {
  const { right, up, forward } = lens(camera, aspect);
  return measuring(camera.eye, [
    [right, 0],
    [up, 0],
    [forward, -2 * NEAR_METRES],
    [forward, 0],
  ]);
}

/**
 * Where a point is drawn, as shares of the viewport from its top left; null if it is outside.
 * @type {(camera: Camera, aspect: number, point: Vec3) => [number, number] | null}
 */
export function project(camera, aspect, point) {
  const { right, up, forward } = lens(camera, aspect);
  const offset = subtract(point, camera.eye);
  const depth = dot(offset, forward);
  const [x, y] = [dot(offset, right) / depth, dot(offset, up) / depth];
  const inside = depth > NEAR_METRES && Math.abs(x) <= 1 && Math.abs(y) <= 1;
  return inside ? [(1 + x) / 2, (1 - y) / 2] : null;
}
