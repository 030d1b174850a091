// The page of `retick replay --html`, made by the real binary.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { before, test } from "node:test";
import { load } from "../replay/match.js";
import { HOSTILE, inFolder, picture, retick, tabTo, visit } from "./offline.js";

let events;

const dataOf = (name) =>
  JSON.parse(/ id="data">([^<]*)</.exec(readFileSync(inFolder(name), "utf8"))[1]);

before(() => {
  writeFileSync(
    inFolder("odd.toml"),
    `version = 1\nname = "${HOSTILE}"\nlevel = "range"\n[[seat]]\nrole = "duelist"`,
  );
  retick(
    "compare --scenario odd.toml --models rewind --players 4 --seconds 10 --matches 1 --record .",
  );
  retick("replay rewind-001.rtk --html match.html");
  const lines = retick("replay rewind-001.rtk --export events")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  events = (kind) =>
    lines.filter(({ event }) => event?.[kind]).map(({ tick, event }) => ({ tick, ...event[kind] }));
});

test("the packed match has the recording's shots and deaths, each at its tick", async () => {
  const data = dataOf("match.html");
  const match = await load(data);
  assert.notEqual(events("kill").length, 0);
  for (const { tick, victim } of events("kill").filter(({ tick }) => tick < data.ticks)) {
    assert.deepEqual(
      [tick, tick + 1].map((at) => match.at(at).seats[victim].alive),
      [true, false],
    );
  }
  for (const { tick, shooter } of events("shot")) {
    const { from } = match.tracers(tick).findLast((tracer) => tracer.shooter === shooter);
    const [x, y, z] = match.at(tick).seats[shooter].feet;
    assert.ok(Math.hypot(from[0] - x, from[1] - y - data.set.level.eye_height, from[2] - z) < 0.2);
  }
});

test("notes stay text, and an event leads to its tick", async (t) => {
  const page = await visit(t, "match.html");
  assert.ok((await page.textContent("#about")).includes(HOSTILE));
  assert.equal(await page.locator("b").count(), 0);
  await page.getByLabel("Show").selectOption("Kills and rounds");
  const kills = events("kill");
  assert.equal(await page.locator("#events option").count(), kills.length);
  await tabTo(page, "#events");
  await page.keyboard.press("ArrowDown");
  assert.equal(await page.inputValue("#time"), `${kills[0].tick}`);
  assert.match(
    await page.textContent("#events option:checked"),
    new RegExp(`P${kills[0].killer} kills P${kills[0].victim}`),
  );
});

test("every control works by keyboard, and changes the picture", async (t) => {
  const page = await visit(t, "match.html");
  let last = await picture(page);
  for (const [selector, key] of [
    ["#view", "ArrowLeft"],
    ["#view", "+"],
    ["#time", "PageUp"],
    ["#camera", "ArrowDown"],
  ]) {
    await tabTo(page, selector);
    await page.keyboard.press(key);
    const next = await picture(page);
    assert.notEqual(next, last, `${key} on ${selector} changed nothing`);
    last = next;
  }
  assert.equal(await page.inputValue("#camera"), "eyes 0");
  await page.press("#view", ".");
  assert.equal(await page.textContent("#clock"), "0:01.02 · tick 61");

  await page.press("#speed", "Home");
  await page.press("#play", "Enter");
  await page.waitForFunction(() => document.querySelector("#time").valueAsNumber > 61);
  await page.press("#play", "Enter");
  assert.equal(await page.textContent("#play"), "Play");
  assert.ok(Number(await page.inputValue("#time")) < 600);
  await page.press("#speed", "End");
  await page.press("#view", "Space");
  await page.waitForSelector('#clock:has-text("tick 600")');
  assert.equal(await page.textContent("#play"), "Play");
});

test("smoke, projectiles, platforms and the spike come through the packing", async () => {
  const goldens = {
    "dark-cover": "smokes",
    nearsight: "projectiles",
    platform: "platforms",
    spike: "spike",
  };
  for (const [name, field] of Object.entries(goldens)) {
    copyFileSync(
      new URL(`../../../fixtures/golden/${name}.rtk`, import.meta.url),
      inFolder("golden.rtk"),
    );
    retick("replay golden.rtk --html golden.html");
    const data = dataOf("golden.html");
    const match = await load(data);
    const seen = new Set(
      Array.from({ length: data.ticks + 1 }, (_, tick) => JSON.stringify(match.at(tick)[field])),
    );
    assert.ok(seen.size > 1, `${field} never changes in ${name}`);
  }
});
