// One disputed shot: its three scenes at any step, and its hitboxes.

import { eyes, still, unpack } from "../offline/film.js";
import { DEFAULT_FOV } from "../render/camera.js";
import { RADIANS_PER_DEGREE, add, along, axes, bearing, clamp } from "../render/vector.js";
import { distance, dot, lerp, normalize, subtract } from "../render/vector.js";

/** @import { FilmSet, Seat } from "../offline/film.js" */
/** @import { Scene } from "../offline/stage.js" */
/** @import { Orbit } from "../render/camera.js" */
/** @import { Colour, Ghost, Vec3 } from "../render/types.js" */
/** @import { Clip, Traced } from "./types.js" */

/** @typedef {Ghost & {name: string, moment: number}} Hitboxes */

/** A zoomed view shows this much around the other player's chest. */
const MARGIN_METRES = 1.6;
const ASIDE_DEGREES = 14;
/** @type {Colour} */
const FINAL_RAY = [0.1, 0.12, 0.16];

/** @type {(feet: Vec3) => Vec3} */
const chest = (feet) => add(feet, [0, 1, 0]);

export class Dispute {
  /** @type {(set: FilmSet, clip: Clip) => Promise<Dispute>} */
  static load = async (set, clip) => new Dispute(set, clip, await unpack(clip.frames));

  /**
   * @param {FilmSet} set
   * @param {Clip} clip
   * @param {Int32Array[]} rows
   */
  constructor(set, clip, rows) {
    this.set = set;
    this.clip = clip;
    this.rows = rows;
    this.steps = rows.length / 3;
    const [shooters, victims, final] = this.stills(0);
    const { shooter, victim, seen, last } = clip;
    /** @type {Hitboxes[]} The victim's, at the shot. */
    this.hitboxes = [];
    if (seen)
      this.hitboxes.push({ name: "Seen", style: "rings", feet: seen.feet, moment: seen.moment });
    if (last)
      this.hitboxes.push({ name: "Rewound", style: "bars", feet: last.feet, moment: last.moment });
    const present = final.seats[victim].feet;
    this.hitboxes.push({ name: "Present", style: "dots", feet: present, moment: final.moment });
    this.middle = chest(lerp(this.hitboxes[0].feet, present, 0.5));
    this.zooms = [
      this.#zoom(shooters.seats[shooter], shooters.seats[victim]),
      this.#zoom(victims.seats[victim], victims.seats[shooter]),
    ];
  }

  /** The shooter's, the victim's and the final one. @param {number} offset Steps after the shot. */
  stills(offset) {
    return [0, 1, 2].map((view) => still(this.rows[view * this.steps + this.clip.at + offset]));
  }

  /**
   * Sets an orbit to look nearly along the bullet, with every hitbox in the picture.
   * @param {Orbit} orbit
   */
  frameIn(orbit) {
    const from = (this.clip.last ?? this.clip.seen)?.from ?? this.middle;
    const places = this.hitboxes.map(({ feet }) => chest(feet));
    const apart = Math.max(...places.map((place) => distance(place, this.middle)));
    const { yaw } = bearing(from, this.middle);
    // The ray comes in from the side on which it does not cross the victim's body.
    const isRight = dot(subtract(places[places.length - 1], places[0]), axes(yaw, 0).right) > 0;
    orbit.yaw = yaw + (isRight ? -ASIDE_DEGREES : ASIDE_DEGREES);
    orbit.pitch = -12;
    orbit.distance = 3.2 + 2 * apart;
  }

  /**
   * @param {number} offset Steps after the shot.
   * @param {{camera: string, orbit: Orbit, hidden: Set<string>}} choices
   * @returns {Scene[]}
   */
  scenes(offset, { camera: way, orbit, hidden }) {
    const { shooter, victim, seen, last } = this.clip;
    const ghosts = this.hitboxes.filter(({ name }) => !hidden.has(name));
    const rays = [
      ...(last ? [{ ...last, colour: FINAL_RAY }] : []),
      ...(seen ? [{ ...seen, dashed: true }] : []),
    ];
    return this.stills(offset).map((now, view) => {
      const owner = [shooter, victim][view];
      const dead = [shooter, victim].filter((id) => !now.seats[id].alive);
      const notice = dead.map((id) => `P${id} is dead`).join(", ");
      const impact = this.#impact([seen, null, last][view]);
      if (owner === undefined || way === "orbit") {
        const camera = orbit.camera(this.middle);
        const frame = { ...now, ghosts, rays };
        return { frame, camera, notice, tags: impact };
      }
      const camera = {
        ...eyes(this.set, now.seats[owner]),
        fov: way === "zoom" ? this.zooms[view] : DEFAULT_FOV,
      };
      // The victim's eyes are inside their hitboxes, and the shooter's are on the ray.
      if (owner === victim) return { frame: now, camera, notice };
      const beside = along([0, 0, 0], axes(camera.yaw, camera.pitch), [0.1, -0.15, 0]);
      const own = seen ? [{ from: add(seen.from, beside), to: impact[0].at, dashed: true }] : [];
      const frame = { ...now, ghosts: ghosts.filter(({ name }) => name === "Seen"), rays: own };
      return { frame, camera, notice, tags: impact };
    });
  }

  /**
   * A mark where a bullet stopped, or else where it passed the victim.
   * @param {Traced | null} side
   */
  #impact(side) {
    if (!side) return [];
    const { from, to, feet, hit } = side;
    const share = hit ? 1 : Math.min(distance(from, chest(feet)) / distance(from, to), 1);
    return [{ at: lerp(from, to, share), text: hit ? "✕" : "○", kind: "impact" }];
  }

  /**
   * The field of view that keeps a player's aim in the middle, and just holds the other.
   * @type {(own: Seat, other: Seat) => number}
   */
  #zoom(own, other) {
    const { eye, yaw, pitch } = eyes(this.set, own);
    const toward = subtract(chest(other.feet), eye);
    const aside = Math.acos(clamp(dot(normalize(toward), axes(yaw, pitch).forward), -1, 1));
    const margin = Math.atan2(MARGIN_METRES, Math.hypot(...toward));
    return Math.min((2 * (aside + margin)) / RADIANS_PER_DEGREE, DEFAULT_FOV);
  }
}
