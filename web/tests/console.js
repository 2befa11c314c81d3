// What the console's tests share. Every helper works the page by keyboard alone.

import { Endpoint, randomId } from "guildhall";
import { test as base, button, expect, lendPage } from "./fixtures.js";
import { press, tabTo } from "./keyboard.js";

export { button, expect, inspect, MARKUP } from "./fixtures.js";
export { press };

export const GAME = "comet-clash";
export const OTHER_GAME = "turnip-valley";
export const CONFIRM = "Yes, I mean to do that";

export const test = base.extend({
  flags: [[], { option: true }],
  contextOptions: { reducedMotion: "reduce" },
  /** This is the first game's server. A second game exists too. */
  game: async ({ server }, use) => {
    const { serverKey } = await server.admin.createGame({ id: GAME });
    await server.admin.createGame({ id: OTHER_GAME });
    await use(new Endpoint(server.url).gameServer(serverKey));
  },
  /** Kim and Lee are admins, each in a browser of their own. */
  kim: async ({ page, server, game }, use) => {
    expect(game).toBeDefined();
    await signInAsNew(page, server, "kim", "admin");
    await use(page);
  },
  lee: async ({ browser, server, game }, use) => {
    expect(game).toBeDefined();
    const context = await browser.newContext();
    await lendPage(await context.newPage(), server, async (page) => {
      await signInAsNew(page, server, "lee", "admin");
      await use(page);
    });
    await context.close();
  },
});

export const card = (page, name) => page.getByRole("region", { name, exact: true });
export const row = (within, text) => within.getByRole("row").filter({ hasText: text });
export const link = (within, name) => within.getByRole("link", { name, exact: true });
export const field = (within, label) => within.getByLabel(label, { exact: true });
export const menu = (page) => page.getByRole("navigation", { name: "Pages" });
export const dialogOf = (within) => (within.page?.() ?? within).getByRole("dialog");

/** Fills in fields by their labels. A box takes true or false, and a list takes the label of an option. */
export async function fill(within, fields) {
  for (const [label, value] of Object.entries(fields)) {
    const control = field(within, label);
    const { keyboard } = control.page();
    await tabTo(control);
    const type = await control.evaluate((element) => element.type);
    if (type === "checkbox") {
      if ((await control.isChecked()) !== value) await keyboard.press("Space");
    } else if (type === "select-one") {
      await keyboard.type(value);
      await expect(control.locator("option:checked")).toContainText(value);
    } else if (type === "datetime-local") {
      // The order of a date's parts depends on the browser's language, so it is set whole.
      await control.fill(value);
    } else {
      await keyboard.press("ControlOrMeta+a");
      await (value ? keyboard.insertText(value) : keyboard.press("Delete"));
    }
  }
}

/** Opens a dialog and fills it in. */
export async function begin(within, label, fields = {}) {
  const dialog = dialogOf(within);
  await expect(dialog).toHaveCount(0);
  await press(button(within, label));
  await expect(dialog).toBeVisible();
  await fill(dialog, fields);
  return dialog;
}

/** Presses a dialog's main button, and waits until its work is done. */
export async function submit(dialog, fields = {}) {
  await fill(dialog, fields);
  await press(dialog.locator("button.primary"));
  await expect(button(dialog, "Working…")).toHaveCount(0);
  return dialog;
}

/** Opens a dialog, fills it in and confirms it. The dialog stays if it has something to say. */
export async function attempt(within, label, fields) {
  return submit(await begin(within, label, fields));
}

/** Does the same, and expects the dialog to close. */
export async function perform(within, label, fields) {
  await finish(await begin(within, label, fields));
}

export async function finish(dialog, fields) {
  await submit(dialog, fields);
  await expect(dialog.getByRole("alert")).toHaveText([]);
  await expect(dialog).toHaveCount(0);
}

export async function dismiss(dialog) {
  await dialog.page().keyboard.press("Escape");
  await expect(dialog).toHaveCount(0);
}

/** Returns the secret that a dialog shows, and closes the dialog. */
export async function takeSecret(dialog) {
  const secret = await field(dialog, "Secret").inputValue();
  await finish(dialog);
  return secret;
}

export async function signIn(page, server, name, password) {
  await page.goto(server.adminUrl);
  await fill(page, { Name: name, Password: password });
  await page.keyboard.press("Enter");
}

export async function signInAsNew(page, server, name, role) {
  const { password } = await server.admin.putOperator({ name, role });
  await signIn(page, server, name, password);
  await expect(page.getByRole("heading", { name: "Overview" })).toBeVisible();
  return password;
}

/** Goes to a page of the menu, and then follows links on it. */
export async function visit(page, name, ...links) {
  await press(link(menu(page), name));
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(name);
  for (const next of links) await follow(page, next);
}

export async function follow(page, name) {
  const target = link(page.getByRole("main"), name);
  const address = await target.getAttribute("href");
  await press(target);
  await page.waitForURL((url) => url.hash === address);
}

export async function findPlayer(page, text, ...links) {
  await visit(page, "Players");
  await fill(page, { "Find a player": text });
  await page.keyboard.press("Enter");
  for (const next of links) await follow(page, next);
}

export async function guest(server, displayName, secret = randomId()) {
  const player = await new Endpoint(server.url, { deviceName: "Pixel 9" }).signInGuest(GAME, secret);
  await player.updateProfile({ displayName });
  return player;
}

/** Returns a time as a `datetime-local` field takes it. */
export function localTime(milliseconds) {
  const local = new Date(milliseconds - new Date(milliseconds).getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 19).replace(/:00$/, "");
}
