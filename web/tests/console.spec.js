import { readFileSync } from "node:fs";
import { Endpoint, randomId, reasonOf } from "guildhall";
import { ADMIN_KEY } from "../../sdk/typescript/test/server.js";
import { ask, button, expect, inspect, MARKUP, signIn, test, visit } from "./fixtures.js";

test.use({ contextOptions: { reducedMotion: "reduce" } });

const card = (page, name) => page.getByRole("region", { name, exact: true });
const row = (within, text) => within.getByRole("row").filter({ hasText: text });

async function guest(server, displayName, secret = randomId()) {
  const player = await new Endpoint(server.url, { deviceName: "Pixel 9" }).signInGuest("comet-clash", secret);
  await player.updateProfile({ displayName });
  return player;
}

async function find(page, text) {
  await visit(page, "Players");
  await page.getByLabel("Find a player").fill(text);
  await page.keyboard.press("Enter");
}

test("a report leads to a mute and a ban", async ({ page, server }) => {
  const [ada, pest] = [await guest(server, "Ada"), await guest(server, "Mallory")];
  const room = await pest.openDirect(ada.id);
  await room.send("Give me your account");
  await ada.room(room.id).send("No, thank you");
  const id = await room.send(MARKUP);
  await ada.room(room.id).report(id, "Asks for my account");
  await room.delete(id);

  await signIn(page, server);
  await visit(page, "Reports");
  await expect(row(page, "Asks for my account")).toContainText("Mallory");
  await inspect(page, "reports");
  await page.getByRole("link", { name: "Review" }).click();
  await expect(page.getByRole("listitem").filter({ hasText: "reported" })).toContainText(MARKUP);

  await ask(page, "Mute", { Reason: "Be kind" });
  await expect(row(card(page, "Sanctions"), "mute")).toContainText("Be kind");
  expect(await room.send("more").catch(reasonOf)).toBe("muted");
  await inspect(page, "report");

  const live = pest.connect();
  await live.status.until(({ state }) => state === "ready");
  await button(page, "Ban").click();
  await inspect(page, "ban");
  await page.keyboard.press("Escape");
  await expect(button(page, "Ban")).toBeFocused();
  expect((await pest.account()).bans).toEqual([]);
  await ask(page, "Ban", { Reason: "Phishing", "For how long": { label: "For ever" } });
  expect(reasonOf(await live.status.until((status) => status.state === "ended" && status.error))).toBe("banned");

  await ask(row(page, "Phishing"), "Lift");
  await expect(row(page, "Phishing")).toHaveCount(0);
  expect((await pest.account()).bans).toEqual([]);
  await ask(page, "Resolve", { "What was decided": "Muted for a day" });
  await expect(page.getByText("The queue is empty.")).toBeVisible();
  await visit(page, "Audit log");
  await expect(row(page, "unbanned")).toContainText("operator:demo");
  await inspect(page, "audit");
});

test("support finds, exports, deletes and restores an account", async ({ page, server }) => {
  const secret = randomId();
  const [ada, odd] = [await guest(server, "Ada", secret), await guest(server, MARKUP)];
  await odd.requestFriend(ada.id);
  await ada.acceptFriend(odd.id);
  await ada.updateProfile({ handle: "lovelace" });
  await signIn(page, server);
  await find(page, "nobody@example.com");
  await expect(page.getByText("No player goes by that.")).toBeVisible();
  await inspect(page, "players");
  for (const text of [ada.id, (await ada.account()).friendCode.toLowerCase(), " LoveLace "]) {
    await find(page, text);
    await expect(page.getByRole("heading", { name: "Ada" })).toBeVisible();
  }
  await expect(card(page, "Friends").getByRole("link")).toHaveText(MARKUP);
  await expect(card(page, "Devices")).toContainText("Pixel 9");
  await inspect(page, "player");

  const [download] = await Promise.all([page.waitForEvent("download"), ask(page, "Export", {}, "Download")]);
  expect(readFileSync(await download.path(), "utf8")).toContain("lovelace");

  // The form has whole seconds, so this waits for one in which she had the account.
  const asOf = Math.ceil(Date.now() / 1000) * 1000;
  await expect.poll(Date.now).toBeGreaterThan(asOf);
  await ask(page, "Delete");
  await expect(page.getByText("This account is closed")).toBeVisible();
  const local = new Date(asOf - new Date(asOf).getTimezoneOffset() * 60_000)
    .toISOString()
    .slice(0, 19)
    .replace(/:00$/, "");
  const dialog = await ask(page, "Restore", { "As it was at": local, Reason: "ticket 7" });
  await expect(dialog).toContainText("can sign in again with: device Pixel 9");
  expect((await new Endpoint(server.url).signInGuest("comet-clash", secret)).id).toBe(ada.id);

  await button(dialog, "Done").click();
  await button(page, "Delete").click();
  await page.getByLabel("Erase it now").check();
  await button(dialog, "Delete").click();
  await expect(page.getByText("This account was erased")).toBeVisible();
});

test("charts, topics and campaigns follow the server", async ({ page, server }) => {
  const ada = await guest(server, "Ada");
  await signIn(page, server);
  await expect(page.getByRole("figure", { name: "Connections" })).toHaveText("Connections3");
  await expect(async () => {
    await Promise.all(["a", "b", "c"].map((key) => ada.setPresence({ [key]: "1" })));
    await expect(page.getByRole("figure", { name: "Write latency" })).toContainText("ms at p99", { timeout: 100 });
  }).toPass({ intervals: [100] });
  await expect(row(page, "api, proxy, router")).toContainText("serving");
  await inspect(page, "overview");

  await visit(page, "Topics");
  await page.getByLabel("Topic").fill(`player/${ada.id}`);
  await page.keyboard.press("Enter");
  await expect(row(page, "displayName")).toContainText("Ada");
  await ada.setPresence({ build: MARKUP });
  await expect(row(page, "build")).toContainText(MARKUP);
  await inspect(page, "topics");

  await ada.viewPromotion("try-turnip-valley");
  await ada.clickPromotion("try-turnip-valley");
  await visit(page, "Campaigns");
  await expect(row(page, "Trade lasers")).toContainText("1 (100%)");
  const fields = {
    Id: "Summer!",
    Advertises: { label: "turnip-valley" },
    Title: "Summer",
    Ends: `${new Date().getFullYear() + 2}-01-01T00:00`,
  };
  const dialog = await ask(page, "New campaign", fields, "Save");
  await expect(dialog.getByRole("alert")).toContainText("lower-case letters");
  await inspect(page, "campaign");
  await dialog.getByLabel("Id", { exact: true }).fill("summer");
  await button(dialog, "Save").click();
  await expect(row(page, "Summer")).toContainText("running");
  await ask(row(page, "Summer"), "End");
  await expect(row(page, "Summer")).toContainText("ended");
  await inspect(page, "campaigns");
});

test.describe("on a new server", () => {
  test.use({ flags: [[], { scope: "test" }] });

  test("the admin sets up a game and staff, by keyboard too", async ({ page, server }) => {
    await page.goto(server.adminUrl);
    await inspect(page, "sign-in");
    for (const key of ["Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    await page.keyboard.type("a wrong key\n");
    await expect(page.getByRole("alert")).toBeVisible();
    await page.keyboard.press("ControlOrMeta+a");
    await page.keyboard.type(`${ADMIN_KEY}\n`);

    await page.getByRole("link", { name: "Games" }).press("Enter");
    await expect(page.getByText("No game yet.")).toBeVisible();
    for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    await expect(page.getByLabel("Id")).toBeFocused();
    await page.keyboard.type("comet-clash\n");
    const game = new Endpoint(server.url).gameServer(await page.getByRole("dialog").locator("code").textContent());
    await button(page, "Done").press("Enter");
    await inspect(page, "games");
    const { playerId } = await game.signIn("player-7");

    // The form has no fields for these settings, and must leave them as they are.
    const unshown = { allowedWords: ["Scunthorpe"], maskWords: true, reservedTeamFields: ["name"] };
    await server.admin.putGameSettings({ game: "comet-clash", ...unshown });
    await page.getByRole("link", { name: "comet-clash" }).click();
    await ask(page, "Edit", { "Allowed origins": "https://Play.example.com/\n\n" }, "Save");
    await expect(card(page, "Settings")).toContainText("https://play.example.com");
    expect(await server.admin.getGameSettings({ game: "comet-clash" })).toMatchObject(unshown);
    await inspect(page, "game");
    await ask(page, "Revoke");
    await expect(page.getByText("This game has no key")).toBeVisible();
    await expect(game.signIn("player-7")).rejects.toThrow("not a valid server key");

    await visit(page, "Operators");
    const dialog = await ask(page, "New operator", { Name: "Kim" }, "Add");
    const password = await dialog.locator("code").textContent();
    await button(dialog, "Done").click();
    await inspect(page, "operators");
    await button(page, "Sign out").click();
    await expect(page.getByLabel("Password")).toBeVisible();

    await signIn(page, server, "kim", password);
    await expect(page.getByRole("navigation").getByRole("link")).toHaveText([
      "Overview",
      "Players",
      "Reports",
      "Campaigns",
      "Games",
      "Audit log",
    ]);
    await find(page, "player-7");
    await expect(page.getByText(playerId)).toBeVisible();
    await expect(button(page, "Ban")).toHaveCount(0);

    await server.kill();
    await visit(page, "Campaigns");
    await expect(page.getByRole("alert")).toContainText("Cannot reach");
    await inspect(page, "error");
    await server.run();
    await button(page, "Try again").first().click();
    await expect(page.getByText("No campaign yet.")).toBeVisible();

    await server.admin.deleteOperator({ name: "kim" });
    await visit(page, "Reports");
    await expect(page.getByText("Your sign-in has ended.")).toBeVisible();
  });
});
