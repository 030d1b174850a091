// What the browser tests share: Chromium, the retick binary, and a look at pixels.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

/** Software rendering on a busy machine is slow; a passing test never waits this long. */
export const PATIENCE_MS = 60_000;

/** The binary under test: $RETICK, or the debug build. */
export const RETICK =
  process.env.RETICK ?? fileURLToPath(new URL("../../../target/debug/retick", import.meta.url));

function findChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const folders = (process.env.PATH ?? "").split(delimiter);
  const paths = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const found = process.env.CHROMIUM ?? paths.find((path) => existsSync(path));
  if (!found) throw new Error(`none of ${names.join(", ")} is on PATH, and CHROMIUM is not set`);
  return found;
}

/** Starts headless Chromium, with WebGL in software. Close it when the tests are over. */
export function launch() {
  return chromium.launch({
    executablePath: findChromium(),
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"],
  });
}

/**
 * Opens `url` in a new tab with storage of its own. `errors` collects console errors, WebGL's
 * complaints and uncaught exceptions; `requests` every URL but `url` that the page asks for.
 */
export async function open(browser, url, viewport = { width: 640, height: 360 }) {
  const page = await browser.newPage({ viewport });
  page.setDefaultTimeout(PATIENCE_MS);
  const [errors, requests] = [[], []];
  page.on("pageerror", (error) => errors.push(error.stack ?? String(error)));
  page.on("console", (message) => {
    const text = message.text();
    if (message.type() === "error" || /INVALID_[A-Z]+/.test(text)) errors.push(text);
  });
  page.on("request", (request) => {
    if (request.url() !== url.split("#")[0]) requests.push(request.url());
  });
  page.on("websocket", (socket) => requests.push(socket.url()));
  await page.goto(url);
  return { page, errors, requests };
}

/** A real screenshot of the page, or of a `clip` of it, as a list of [red, green, blue]. */
export async function pixels(page, clip) {
  const png = await page.screenshot({ clip });
  const bytes = await page.evaluate(async (base64) => {
    const file = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
    const image = await createImageBitmap(new Blob([file]));
    const canvas = new OffscreenCanvas(image.width, image.height);
    const context = canvas.getContext("2d", { willReadFrequently: true });
    context.drawImage(image, 0, 0);
    const { data } = context.getImageData(0, 0, image.width, image.height);
    return btoa(Array.from(data, (byte) => String.fromCharCode(byte)).join(""));
  }, png.toString("base64"));
  const rgba = Buffer.from(bytes, "base64");
  return Array.from({ length: rgba.length / 4 }, (_, at) => [...rgba.subarray(at * 4, at * 4 + 3)]);
}
