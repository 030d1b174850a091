// The 3D picture with words over it, and the controls that move it through time.

import { project } from "../render/camera.js";
import { Renderer } from "../render/renderer.js";
import { clamp } from "../render/vector.js";
import { find, make } from "./dom.js";

/** @import { Level, Vec3, Viewport } from "../render/types.js" */

/**
 * A viewport, with words at points of the world and a notice at its top.
 * @typedef {Viewport & {tags?: {at: Vec3, text: string, kind: string}[], notice?: string}} Scene
 */

/** After a longer gap between frames, as in a hidden tab, play goes on where it was. */
const MAX_FRAME_MS = 500;

/** Draws into `#view` and `#overlay`. */
export class Stage {
  canvas = find("view", HTMLCanvasElement);
  #overlay = find("overlay", HTMLElement);
  /** @type {Renderer | undefined} */
  #renderer;
  #scenes;
  #isAsked = false;

  /**
   * @param {Level} level
   * @param {() => Scene[]} scenes What to draw now.
   */
  constructor(level, scenes) {
    this.#scenes = scenes;
    try {
      this.#renderer = new Renderer(this.canvas, level);
    } catch (error) {
      this.#overlay.append(
        make("p", { className: "notice" }, /** @type {Error} */ (error).message),
      );
    }
    new ResizeObserver(() => this.redraw()).observe(this.canvas);
    this.canvas.addEventListener("webglcontextrestored", () => this.redraw());
  }

  /** Draws once at the next frame, however often it is asked. */
  redraw() {
    if (this.#isAsked) return;
    this.#isAsked = true;
    this.canvas.ariaBusy = "true";
    requestAnimationFrame(() => {
      this.#isAsked = false;
      this.#draw(this.#scenes());
      this.canvas.ariaBusy = "false";
    });
  }

  /** @param {Scene[]} scenes */
  #draw(scenes) {
    if (!this.#renderer) return;
    this.#renderer.draw(scenes);
    const aspect = this.canvas.clientWidth / scenes.length / this.canvas.clientHeight;
    const panes = scenes.map(({ camera, tags = [], notice }) => {
      const pane = make("div", { className: camera.player === undefined ? "" : "aiming" });
      for (const { at, text, kind } of tags) {
        const spot = project(camera, aspect, at);
        if (!spot) continue;
        const tag = pane.appendChild(make("span", { className: `tag ${kind}` }, text));
        Object.assign(tag.style, { left: `${spot[0] * 100}%`, top: `${spot[1] * 100}%` });
      }
      if (notice) pane.append(make("p", { className: "notice" }, notice));
      return pane;
    });
    this.#overlay.replaceChildren(...panes);
  }
}

/** Runs `#play`, `#speed` and the slider `#time`, which counts in ticks. */
export class Transport {
  /** It has a fraction while playing. */
  tick = 0;
  ticksPerSecond = 60;
  slider = find("time", HTMLInputElement);
  #button = find("play", HTMLButtonElement);
  #speed = find("speed", HTMLSelectElement);
  #moved;
  /** The frame that is asked for, or 0 when paused. */
  #request = 0;

  /** @param {() => void} moved */
  constructor(moved) {
    this.#moved = moved;
    this.#button.addEventListener("click", () => this.toggle());
    this.slider.addEventListener("input", () => this.jump(this.slider.valueAsNumber));
  }

  get speed() {
    return Number(this.#speed.value);
  }

  /** @type {(first: number, last: number, ticksPerSecond: number) => void} */
  span(first, last, ticksPerSecond) {
    Object.assign(this.slider, { min: first, max: last });
    this.ticksPerSecond = ticksPerSecond;
  }

  /** Pauses at a tick. @param {number} tick */
  jump(tick) {
    this.#pause();
    this.#move(tick);
  }

  toggle() {
    if (this.#request) return this.jump(Math.floor(this.tick));
    const last = Number(this.slider.max);
    if (this.tick >= last) this.#move(Number(this.slider.min));
    this.#button.textContent = "Pause";
    /** @type {(then?: number) => void} */
    const run = (then) => {
      this.#request = requestAnimationFrame((now) => {
        const seconds = Math.min(now - (then ?? now), MAX_FRAME_MS) / 1000;
        this.#move(this.tick + seconds * this.speed * this.ticksPerSecond);
        if (this.tick < last) run(now);
        else this.#pause();
      });
    };
    run();
  }

  #pause() {
    cancelAnimationFrame(this.#request);
    this.#request = 0;
    this.#button.textContent = "Play";
  }

  /** @param {number} tick */
  #move(tick) {
    this.tick = clamp(tick, Number(this.slider.min), Number(this.slider.max));
    this.slider.valueAsNumber = Math.floor(this.tick);
    this.#moved();
  }
}
