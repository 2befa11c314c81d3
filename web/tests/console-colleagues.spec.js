// Two operators work on the same thing at once.

import { toMicros } from "guildhall";
import {
  attempt,
  begin,
  card,
  CONFIRM,
  dismiss,
  expect,
  field,
  findPlayer,
  finish,
  GAME,
  guest,
  inspect,
  link,
  menu,
  OTHER_GAME,
  perform,
  row,
  submit,
  test,
  visit,
} from "./console.js";

const TRANSLATIONS = "Title in other languages";

test("settings and campaigns keep both operators' changes", async ({ kim, lee, server }) => {
  for (const page of [kim, lee]) await visit(page, "Games", GAME);
  const chat = await begin(card(kim, "Chat"), "Edit", { "Blocked words": "scam", "Days that messages are kept": "30" });
  await perform(card(lee, "Chat"), "Edit", { "Blocked words": "noob\nloser" });
  // Kim's page refreshes under her dialog, which must still know the version that it was opened with.
  await expect(kim.locator("dd").first()).toHaveText("noob, loser");
  await submit(chat);
  await expect(chat.getByRole("alert")).toContainText("Blocked words: added noob, loser");
  await expect(field(chat, "Days that messages are kept")).toHaveValue("30");
  await inspect(kim, "conflict");
  await finish(chat);
  const settings = await server.admin.getGameSettings({ game: GAME });
  expect(settings).toMatchObject({ blockedWords: ["scam", "noob", "loser"], chatRetentionSeconds: 30 * 86_400 });

  const endsAt = toMicros(new Date(Date.now() + 86_400_000));
  await server.admin.putCampaign({ id: "summer", game: GAME, advertisedGame: OTHER_GAME, title: "Summer", endsAt });
  for (const page of [kim, lee]) await visit(page, "Campaigns");
  const edit = await begin(kim, "Edit", { Title: "Late summer", [TRANSLATIONS]: "de: Sommer" });
  await perform(lee, "Edit", { [TRANSLATIONS]: "de: Hitze\nfr: Été" });
  await perform(lee, "End");
  await submit(edit);
  await expect(edit.getByRole("alert")).toContainText("Ends: now");
  await expect(field(edit, TRANSLATIONS)).toHaveValue("de: Sommer\nde: Hitze\nfr: Été");
  await submit(edit);
  await expect(edit.getByText("There are two lines for “de”.")).toBeVisible();
  await finish(edit, { [TRANSLATIONS]: "de: Sommer\nfr: Été" });
  await expect(card(kim, "Late summer")).toContainText("ended");
  await expect(card(lee, "Late summer")).toContainText("ended");
});

test("a report's decision and a ban are not overwritten", async ({ kim, lee, server }) => {
  const [ada, pest] = [await guest(server, "Ada"), await guest(server, "Mallory")];
  await ada.report(pest.id, "Cheats");
  for (const page of [kim, lee]) await visit(page, "Reports", "Review");
  const resolve = await begin(kim, "Resolve", { "What was decided": "Nothing wrong" });
  await perform(lee, "Resolve", { "What was decided": "Banned" });
  await submit(resolve);
  await expect(resolve.getByRole("listitem")).toHaveText(["Resolved by: now lee", "What was decided: now Banned"]);
  await expect(field(resolve, "What was decided")).toHaveValue("Nothing wrong");
  await dismiss(resolve);
  expect((await server.admin.listReports({ resolved: true })).reports).toMatchObject([{ resolution: "Banned" }]);

  const ban = await begin(kim, "Ban", { Reason: "Rude" });
  await findPlayer(lee, pest.id);
  await perform(lee, "Ban", { Reason: "Cheating", "For how long": "For ever" });
  await submit(ban);
  await expect(ban.getByRole("alert")).toContainText("Bans: added in all games for ever (Cheating)");
  await submit(ban);
  await expect(ban.getByText("This would shorten that.")).toBeVisible();
  const { account } = await server.admin.getPlayer({ by: { case: "playerId", value: pest.id } });
  expect(account.bans).toMatchObject([{ until: 0n }]);
});

test("a lift does not remove a colleague's newer ban unawares", async ({ kim, server }) => {
  const { id: playerId } = await guest(server, "Mallory");
  await server.admin.ban({ playerId, reason: "Spam", until: toMicros(new Date(Date.now() + 3_600_000)) });
  await findPlayer(kim, playerId, "Reports and sanctions");
  const lift = await begin(kim, "Lift");
  await server.admin.ban({ playerId, reason: "Cheating" });
  await submit(lift);
  await submit(lift);
  await expect(lift.getByText("This would lift the new one, in all games for ever (Cheating).")).toBeVisible();
  const bans = async () => (await server.admin.getPlayer({ by: { case: "playerId", value: playerId } })).account.bans;
  expect(await bans()).toHaveLength(1);
  await finish(lift, { [CONFIRM]: true });
  expect(await bans()).toEqual([]);
});

test("an operator's menu follows their role, and the last admin stays", async ({ kim, lee }) => {
  await visit(kim, "Operators");
  const twin = await attempt(kim, "New operator", { Name: "Lee", Role: "Viewer" });
  await expect(twin.getByRole("alert")).toHaveText("There is already an operator with this name");
  await dismiss(twin);
  await expect(row(kim, "lee")).toContainText("admin");

  await expect(link(menu(lee), "Operators")).toBeVisible();
  await perform(row(kim, "lee"), "Change role", { Role: "Marketer" });
  await expect(menu(lee).getByRole("link")).toHaveText(["Overview", "Campaigns"]);

  const demotion = await attempt(row(kim, "kim"), "Change role", { Role: "Viewer" });
  await submit(demotion, { [CONFIRM]: true });
  await expect(demotion.getByText("This is the last admin")).toBeVisible();
  await dismiss(demotion);

  await perform(row(kim, "lee"), "Remove");
  await expect(lee.getByText("Your sign-in has ended.")).toBeVisible();
});

test("platforms and parental settings keep both operators' changes", async ({ kim, lee, server }) => {
  await server.admin.putPlatform({ game: GAME, steam: { appId: 480, key: "0".repeat(32) } });
  for (const page of [kim, lee]) await visit(page, "Games", GAME, "Platforms and push");
  const steam = await begin(card(kim, "Steam"), "Edit", { "App id": "481", "Web API key": "0".repeat(32) });
  await perform(card(lee, "Steam"), "Edit", { "Identity of tickets": "comet", "Web API key": "1".repeat(32) });
  await submit(steam);
  await expect(steam.getByRole("alert")).toContainText("Identity of tickets: now comet");
  await submit(steam);
  await expect(steam.getByText("Your colleague may have replaced the key.")).toBeVisible();
  await finish(steam, { [CONFIRM]: true });
  const { settings } = await server.admin.getPlatform({ game: GAME });
  expect(settings.steam).toMatchObject({ appId: 481, identity: "comet" });

  const ada = await guest(server, "Ada");
  for (const page of [kim, lee]) await findPlayer(page, ada.id);
  const parental = await begin(card(kim, "Parental settings"), "Edit", { "Age band": "child" });
  await perform(card(lee, "Parental settings"), "Edit", { "Turn chat off": true });
  await submit(parental);
  await expect(parental.getByRole("alert")).toContainText("Turn chat off: now");
  await finish(parental);
  expect(await ada.account()).toMatchObject({ ageBand: "child", settings: { parentalControls: { chatOff: true } } });
});
