// The page of `retick replay --html`.

import { fill, find, make, pageData } from "../offline/dom.js";
import { eyes } from "../offline/film.js";
import { Stage, Transport } from "../offline/stage.js";
import { Orbit } from "../render/camera.js";
import { muzzle } from "../render/renderer.js";
import { add, distance, lerp } from "../render/vector.js";
import { EventList } from "./events.js";
import { clock, load } from "./match.js";

/** @import { Seat } from "../offline/film.js" */
/** @import { Scene } from "../offline/stage.js" */
/** @import { Vec3 } from "../render/types.js" */
/** @import { Data } from "./match.js" */

/** Frames that are looked at to find where the match is played. */
const SURVEYED = 200;

/** @type {Data} */
const data = pageData();

function describe() {
  document.title = `${data.file}: retick replay`;
  const facts = [
    `${data.players} players`,
    `${clock(data.ticks / data.tick_rate)} at ${data.tick_rate} Hz`,
    ...(data.stride > 1 ? [`one frame for every ${data.stride} ticks`] : []),
    ...Object.entries(data.notes).map(([name, text]) => `${name}: ${text}`),
  ];
  fill("title", data.file);
  fill("about", facts.join(" · "));
  fill("warning", ...(data.warning ? [data.warning] : []));
}

/** Makes the health bars, and returns what sets them. @param {Seat[]} start */
function healthBars(start) {
  const bars = start.map(({ health }) => ({
    bar: make("progress", { max: health }),
    text: make("span"),
  }));
  fill(
    "seats",
    ...["Team A, plain", "Team B, belted"].map((team) => make("span", { className: "soft" }, team)),
    ...bars.map(({ bar, text }, id) => make("label", {}, `P${id}`, bar, text)),
  );
  return (/** @type {Seat[]} */ seats) =>
    seats.forEach(({ alive, health }, id) => {
      bars[id].bar.value = health;
      bars[id].text.textContent = alive ? `${health}` : "dead";
    });
}

/** An orbit that holds all of `places`, and its middle. @param {Vec3[]} places */
function overview(places) {
  const [low, high] = [Math.min, Math.max].map(
    (end) => /** @type {Vec3} */ ([0, 1, 2].map((axis) => end(...places.map((at) => at[axis])))),
  );
  const orbit = Object.assign(new Orbit(), { pitch: -50, distance: 8 + distance(low, high) * 0.9 });
  return { orbit, middle: lerp(low, high, 0.5) };
}

async function main() {
  describe();
  const match = await load(data);
  const survey = Array.from({ length: SURVEYED }, (_, at) =>
    match.at((at * data.ticks) / SURVEYED),
  );
  const whole = overview(survey.flatMap(({ seats }) => seats.map(({ feet }) => feet)));
  const near = Object.assign(new Orbit(), { distance: 8 });
  const showHealth = healthBars(survey[0].seats);

  const cameras = find("camera", HTMLSelectElement);
  cameras.append(
    new Option("Orbit the match", "whole"),
    ...survey[0].seats.map(({ id }) => new Option(`P${id}'s eyes`, `eyes ${id}`)),
    ...survey[0].seats.map(({ id }) => new Option(`Orbit P${id}`, `orbit ${id}`)),
  );

  /** @returns {Scene[]} */
  const scenes = () => {
    const [now, tracers] = [match.at(transport.tick), match.tracers(transport.tick)];
    const [kind, id] = cameras.value.split(" ");
    const seat = now.seats[Number(id)];
    if (kind === "eyes") {
      const own = tracers.findLast(({ shooter }) => shooter === seat.id);
      const camera = {
        ...eyes(data.set, seat),
        rifle: seat.alive ? (own?.opacity ?? 0) : undefined,
      };
      const rays = tracers.map((ray) =>
        ray.shooter === seat.id ? { ...ray, from: muzzle(camera) } : ray,
      );
      return [{ frame: { ...now, rays }, camera, notice: seat.alive ? "" : `P${id} is dead` }];
    }
    const camera = seat ? near.camera(add(seat.feet, [0, 1, 0])) : whole.orbit.camera(whole.middle);
    const tags = (now.players ?? []).map(({ id, feet }) => ({
      at: add(feet, [0, data.set.level.eye_height + 0.5, 0]),
      text: `P${id}`,
      kind: "name",
    }));
    return [{ frame: { ...now, rays: tracers }, camera, tags }];
  };

  const stage = new Stage(data.set.level, scenes);
  const events = new EventList(data, match.events, (tick) => transport.jump(tick));
  const transport = new Transport(() => {
    const tick = Math.floor(transport.tick);
    const words = `${clock(tick / data.tick_rate)} · tick ${tick}`;
    fill("clock", words);
    transport.slider.ariaValueText = words;
    showHealth(match.at(tick).seats);
    events.follow(tick);
    stage.redraw();
  });
  transport.span(0, data.ticks, data.tick_rate);
  transport.jump(0);

  cameras.addEventListener("change", () => stage.redraw());
  for (const orbit of [whole.orbit, near]) orbit.steerFrom(stage.canvas, () => stage.redraw());
  stage.canvas.addEventListener("keydown", (event) => {
    if (event.key === " ") transport.toggle();
    else if (event.key === ",") transport.jump(Math.ceil(transport.tick) - 1);
    else if (event.key === ".") transport.jump(Math.floor(transport.tick) + 1);
    else return;
    event.preventDefault();
  });
}

main();
