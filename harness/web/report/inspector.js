// The shot inspector's controls and words.

import { fill, find, make } from "../offline/dom.js";
import { Stage, Transport } from "../offline/stage.js";
import { Orbit } from "../render/camera.js";
import { ghostSwatch } from "../render/palette.js";
import { distance } from "../render/vector.js";
import { Dispute } from "./dispute.js";
import { fixed, settingsOf } from "./sweep.js";

/** @import { Clip, Data, Sample, Term, Traced } from "./types.js" */

/** @type {Record<string, string>} */
const HITBOXES = {
  Seen: "traced on the shooter's machine",
  Rewound: "traced for the final verdict",
  Present: "where the victim was at the shot's tick",
};

/** @type {(terms: Term[], key: string) => Term} */
const term = (terms, key) => terms.find((it) => it.key === key) ?? { key, label: key, meaning: "" };

/** @type {(side: Traced | null, absent: string) => string} */
function verdict(side, absent) {
  if (!side) return absent;
  return side.hit ? `✕ hit P${side.hit.target} in the ${side.hit.zone}` : "○ missed";
}

/** @type {(data: Data, sample: Sample | null) => string} */
function aboutSample({ report }, sample) {
  const counts = report.results.flatMap(({ causes }) => Object.values(causes));
  const disputed = counts.reduce((sum, count) => sum + count, 0);
  if (disputed === 0) return "No shot was disputed in this run.";
  if (!sample) return "No shot is here: the shards were merged without the files of their run.";
  return `This is a sample: ${sample.shots.length} of the run's ${disputed} disputed shots, from
    ${sample.matches} matches that were played again for up to ${sample.seconds} s. They are chosen
    to show each model and cause, so their mix says nothing of how often each occurs.`;
}

/** @type {(data: Data, shots: Clip[]) => HTMLElement[]} */
function choices({ report: { plan }, causes }, shots) {
  /** @type {Map<string, HTMLElement>} */
  const groups = new Map();
  for (const { model, point, match, outcome, cause } of shots) {
    const label = [model, ...settingsOf(plan, point), `match ${match}`].join(", ");
    if (!groups.has(label)) groups.set(label, make("optgroup", { label }));
    groups.get(label)?.append(new Option(`${model}: ${outcome}, ${term(causes, cause).label}`));
  }
  return [...groups.values()];
}

/** @type {(data: Data, dispute: Dispute) => void} */
function describe({ report: { plan }, causes, outcomes }, { clip }) {
  const { model, point, match, shooter, victim, seen, last, damage } = clip;
  const [outcome, cause] = [term(outcomes, clip.outcome), term(causes, clip.cause)];
  const where = [
    model,
    ...settingsOf(plan, point),
    `match ${match}`,
    `tick ${(last ?? seen)?.tick}`,
  ];
  fill(
    "story",
    make("span", { className: "soft" }, where.join(" · ")),
    make("br"),
    make("strong", { className: "term" }, outcome.label),
    `: ${outcome.meaning}. `,
    make("strong", { className: "term" }, cause.label),
    `: ${cause.meaning}.`,
  );
  const final = verdict(last, "never fired") + (last?.hit ? `, for ${damage} damage` : "");
  const heads = [
    [`Shooter's view, P${shooter}`, verdict(seen, "no shot went off")],
    [`Victim's view, P${victim}`, "at the same instant"],
    ["Final verdict", final],
  ];
  fill(
    "views",
    ...heads.map(([head, text]) => make("div", {}, make("strong", {}, head), make("br"), text)),
  );
}

/**
 * A line for each set of hitboxes, with a box that hides it.
 * @type {(dispute: Dispute, tickRate: number, hidden: Set<string>, changed: () => void) => void}
 */
function legend({ hitboxes }, tickRate, hidden, changed) {
  const present = hitboxes[hitboxes.length - 1];
  const entries = hitboxes.map(({ name, style, feet, moment }) => {
    const box = make("input", { type: "checkbox", checked: !hidden.has(name) });
    box.addEventListener("change", () => {
      if (!hidden.delete(name)) hidden.add(name);
      changed();
    });
    const millis = ((present.moment - moment) * 1000) / tickRate;
    const age = `${fixed(Math.abs(millis), 0)} ms ${millis < 0 ? "newer" : "older"}`;
    const gap = `${fixed(distance(feet, present.feet), 2)} m from the present ones, and ${age}`;
    const words = [HITBOXES[name], ...(name === present.name ? [] : [make("br"), gap])];
    const label = make("label", {}, box, ghostSwatch(style), `${name} hitboxes`);
    return make("div", {}, label, make("small", {}, ...words));
  });
  fill("hitboxes", ...entries);
}

/** @param {Data} data */
export function showInspector(data) {
  const { sample } = data;
  fill("sample", aboutSample(data, sample));
  const bench = find("bench", HTMLElement);
  bench.hidden = !sample?.shots.length;
  if (!sample || bench.hidden) return;

  const [shots, camera] = [find("shot", HTMLSelectElement), find("camera", HTMLSelectElement)];
  const [orbit, hidden] = [new Orbit(), new Set()];
  /** @type {Dispute | undefined} */
  let dispute;
  /** @type {Stage | undefined} */
  let stage;
  const redraw = () => stage?.redraw();
  const transport = new Transport(() => {
    if (!dispute) return;
    const offset = Math.floor(transport.tick);
    const millis = fixed(Math.abs(offset * 1000) / transport.ticksPerSecond, 0);
    const words = offset === 0 ? "at the shot" : `${millis} ms ${offset < 0 ? "before" : "after"}`;
    fill("clock", words);
    transport.slider.ariaValueText = words;
    const { shooter, victim } = dispute.clip;
    const lines = dispute.stills(offset).map(({ moment, seats }, view) => {
      const shown =
        view < 2
          ? `P${[victim, shooter][view]} is shown at tick ${fixed(moment, 1)}`
          : `Tick ${moment}`;
      return make(
        "div",
        {},
        shown + (view > 0 ? ` · P${victim} has ${seats[victim].health} health` : ""),
      );
    });
    fill("moments", ...lines);
    redraw();
  });

  const choose = async () => {
    const clip = sample.shots[shots.selectedIndex];
    const loaded = await Dispute.load(sample.set, clip);
    if (clip !== sample.shots[shots.selectedIndex]) return;
    dispute = loaded;
    const tickRate = data.report.plan.points[clip.point].tick_rate;
    describe(data, dispute);
    legend(dispute, tickRate, hidden, redraw);
    dispute.frameIn(orbit);
    transport.span(-clip.at, dispute.steps - 1 - clip.at, tickRate);
    transport.jump(0);
  };
  shots.append(...choices(data, sample.shots));
  // A denied hit is the dispute that players complain of.
  shots.selectedIndex = Math.max(
    sample.shots.findIndex(({ outcome }) => outcome === "denied"),
    0,
  );
  shots.addEventListener("change", choose);
  for (const [id, by] of Object.entries({ previous: shots.length - 1, next: 1 })) {
    find(id, HTMLElement).addEventListener("click", () => {
      shots.selectedIndex = (shots.selectedIndex + by) % shots.length;
      choose();
    });
  }
  find("at-shot", HTMLElement).addEventListener("click", () => transport.jump(0));
  camera.addEventListener("change", redraw);
  choose();

  // Someone who only reads the figures does not pay for WebGL.
  const canvas = find("view", HTMLCanvasElement);
  const scenes = () =>
    dispute?.scenes(Math.floor(transport.tick), { camera: camera.value, orbit, hidden }) ?? [];
  new IntersectionObserver((entries) => {
    if (entries.some((entry) => entry.isIntersecting))
      stage ??= new Stage(sample.set.level, scenes);
  }).observe(canvas);
  orbit.steerFrom(canvas, redraw);
}
