import { reasonOf } from "guildhall";
import { GameService } from "guildhall/proto";
import {
  attempt,
  begin,
  button,
  card,
  CONFIRM,
  dismiss,
  expect,
  fill,
  findPlayer,
  finish,
  follow,
  GAME,
  guest,
  inspect,
  link,
  localTime,
  MARKUP,
  perform,
  press,
  row,
  submit,
  test,
  visit,
} from "./console.js";

test("a report leads to a mute, and the audit log says who did what to whom", async ({ kim, server }) => {
  const [victim, pest] = [await guest(server, "Alex"), await guest(server, "Alex")];
  const room = await pest.openDirect(victim.id);
  const editedId = await room.send("Give me your account");
  await victim.room(room.id).send("No, thank you");
  const deletedId = await room.send(MARKUP);

  await visit(kim, "Reports");
  await expect(kim.getByText("The queue is empty.")).toBeVisible();
  await victim.room(room.id).report(deletedId, "Asks for my account");
  await room.edit(editedId, { text: "Hello" });
  await room.delete(deletedId);
  await expect(row(kim, "Asks for my account")).toContainText(`Alex …${pest.id.slice(-6)}`);
  await expect(row(kim, "Asks for my account")).toContainText(`Alex …${victim.id.slice(-6)}`);
  await inspect(kim, "reports");

  await follow(kim, "Review");
  await expect(kim.getByRole("listitem")).toHaveText([
    /reported player.*edited since.*Give me your account/,
    /reporter.*No, thank you/,
    /reported message.*deleted since.*<img/,
  ]);
  const mute = await attempt(kim, "Mute", { Reason: "   " });
  await expect(mute.getByRole("alert")).toHaveText("“Reason” cannot be empty.");
  await finish(mute, { Reason: "Be kind" });
  await expect(button(kim, "Mute")).toBeFocused();
  await expect(row(card(kim, "Sanctions in force"), "mute")).toContainText("Be kind");
  expect(await room.send("more").catch(reasonOf)).toBe("muted");
  await expect(row(card(kim, "Past sanctions"), "muted")).toContainText("kim");
  await inspect(kim, "report");
  await perform(kim, "Resolve", { "What was decided": "Muted for a day" });
  await expect(kim.getByText("The queue is empty.")).toBeVisible();

  await findPlayer(kim, pest.id, "Reports and sanctions");
  await expect(row(card(kim, "Reports about them"), "Asks for my account")).toContainText("Muted for a daykim");

  await visit(kim, "Audit log");
  for (const action of ["report read", "report resolved"]) {
    await expect(row(kim, action)).toContainText("kim");
    await expect(row(kim, action)).toContainText(pest.id.slice(-6));
  }
  await inspect(kim, "audit");
  const search = async (filters) => {
    await fill(kim, filters);
    await press(button(kim, "Search"));
  };
  const rows = kim.locator("tbody tr");
  await search({ Who: "admin" });
  await expect(rows).toHaveText([/operator changed/, /game created/, /game created/]);
  await search({ Who: "Kim", What: "Any ban", "About the player": pest.id });
  await expect(rows).toHaveText([/muted.*Be kind/]);
  await search({ To: localTime(Date.now() - 3_600_000) });
  await expect(kim.getByText("No event matches.")).toBeVisible();
  await visit(kim, "Audit log");
  await press(link(row(kim, "report resolved"), "Open the report"));
  await expect(kim.getByRole("heading", { name: "Report about Alex" })).toBeVisible();
  await follow(kim, "The room as it is now");
  await expect(card(kim, "Members").locator("tbody tr")).toHaveCount(2);
  await follow(kim, "Messages");
  await expect(kim.getByRole("listitem")).toHaveText([/No, thank you/, /edited.*Hello/]);
  await visit(kim, "Reports", "Resolved");
  await expect(row(kim, "Asks for my account")).toContainText("Muted for a day");
  await inspect(kim, "reports-resolved");
});

test("a longer sanction is not shortened unawares, and only one is lifted", async ({ kim, server, game }) => {
  const pest = await guest(server, "Mallory");
  const live = pest.connect();
  await live.status.until(({ state }) => state === "ready");
  await findPlayer(kim, pest.id, "Reports and sanctions");
  await perform(kim, "Ban", { Reason: "Phishing", Where: GAME, "For how long": "For ever" });
  expect(reasonOf(await live.status.until((status) => status.state === "ended" && status.error))).toBe("banned");
  const account = async () => (await server.admin.getPlayer({ by: { case: "playerId", value: pest.id } })).account;

  const ban = await attempt(kim, "Ban", { Reason: "Rude", Where: GAME });
  await expect(ban.getByRole("heading")).toContainText("Mallory");
  await expect(ban.getByRole("alert")).toContainText(`already banned in ${GAME} for ever (Phishing)`);
  await inspect(kim, "ban");
  await submit(ban);
  await dismiss(ban);
  expect((await account()).bans).toMatchObject([{ until: 0n }]);

  await perform(kim, "Mute", { Reason: "Spam", "For how long": "A week" });
  const mute = await attempt(kim, "Mute", { Reason: "Appeal granted" });
  await finish(mute, { [CONFIRM]: true });
  expect((await account()).mutes).toMatchObject([{ reason: "Appeal granted" }]);

  await game.service(GameService).ban({ playerId: pest.id, reason: `Cheating ${"x".repeat(300)}` });
  const sanctions = card(kim, "Sanctions in force");
  await expect(row(sanctions, "Cheating")).toContainText("by the game's server");
  await inspect(kim, "player-conduct");
  const place = await row(sanctions, "Cheating").getByText(GAME).boundingBox();
  expect(place.height, "a long reason must not squeeze its neighbours").toBeLessThan(30);
  await perform(row(sanctions, "Cheating"), "Lift");
  expect((await account()).bans).toMatchObject([{ reason: "Phishing" }]);
});

test("a moderator looks into a guild and a channel", async ({ kim, server, game }) => {
  const [ada, pest] = [await guest(server, "Ada"), await guest(server, "Mallory")];
  const owls = { kind: "clan", name: "Night Owls", tag: "OWL", capacity: 30, open: true, listed: true };
  const guild = await ada.createTeam({ ...owls, description: MARKUP });
  await guild.setValues({ motd: "Raid at eight" });
  await pest.joinTeam(guild.id);
  await pest.room(guild.id).send("Buy cheap gold");
  await guild.room().send("Please stop that");
  await (await guest(server, "Cyd")).createTeam({ kind: "clan", name: "Early Birds", capacity: 10 });

  await visit(kim, "Guilds");
  await expect(row(kim, "Early Birds")).toContainText("Cyd");
  await inspect(kim, "guilds");
  await fill(kim, { "Name or tag": "night" });
  await kim.keyboard.press("Enter");
  await expect(kim.locator("tbody tr")).toHaveText([/Night Owls.*2 of 30/]);
  await follow(kim, "Night Owls");
  await expect(kim.getByText(MARKUP)).toBeVisible();
  await inspect(kim, "guild");
  await follow(kim, "Shared keys");
  await expect(row(kim, "motd")).toContainText("Raid at eight");
  await inspect(kim, "guild-keys");
  await follow(kim, "Messages");
  const spam = kim.getByRole("listitem").filter({ hasText: "cheap gold" });
  await expect(spam).toBeVisible();
  await inspect(kim, "guild-messages");
  const deletion = await begin(spam, "Delete");
  await expect(deletion).toContainText("Buy cheap gold");
  await finish(deletion);
  expect((await guild.room().before()).map(({ text }) => text)).toEqual(["Please stop that"]);
  await follow(kim, "Members");
  await perform(row(kim, "Mallory"), "Remove");
  expect(await pest.teams()).toEqual([]);

  const channel = await game.putChannel({ key: "en", name: "English", language: "en", capacity: 2 });
  await ada.joinChannel(channel.id);
  await (await guest(server, "Dee")).joinChannel(channel.id);
  await (await pest.joinChannel(channel.id)).send("Gold here too");
  await visit(kim, "Channels");
  await expect(row(kim, "English")).toContainText("2 in each instance");
  await inspect(kim, "channels");
  await perform(kim, "View an instance", { Instance: "2" });
  await expect(card(kim, "Members").locator("tbody tr")).toHaveText([/Mallory/]);
  await inspect(kim, "channel");
  await follow(kim, "Messages");
  await expect(kim.getByRole("listitem")).toContainText("Gold here too");

  await findPlayer(kim, ada.id, "Friends and teams");
  await expect(card(kim, "Teams")).toContainText("Night Owls");
});

test("a long list comes in pages", async ({ kim, server }) => {
  for (let seconds = 1; seconds <= 101; seconds++) {
    await server.admin.putGameSettings({ game: GAME, partyGraceSeconds: seconds });
  }
  await visit(kim, "Audit log");
  await expect(row(kim, "game settings changed")).toHaveCount(100);
  await press(button(kim, "Show more"));
  await expect(row(kim, "game settings changed")).toHaveCount(101);
});

test("a topic's cells follow the server", async ({ kim, server }) => {
  const ada = await guest(server, "Ada");
  await visit(kim, "Topics");
  await fill(kim, { Topic: `player/${ada.id}` });
  await kim.keyboard.press("Enter");
  await expect(row(kim, "displayName")).toContainText("Ada");
  await ada.setPresence({ build: MARKUP });
  await expect(row(kim, "build")).toContainText(MARKUP);
  await inspect(kim, "topics");
});

test("a large topic comes in pages", async ({ kim, game }) => {
  const topic = `custom/${GAME}/scores`;
  const keys = Array.from({ length: 1100 }, (_, index) => `k${1000 + index}`);
  for (let start = 0; start < keys.length; start += 100) {
    await game.publish(keys.slice(start, start + 100).map((key) => ({ topic, type: "score", key, value: "1" })));
  }
  await visit(kim, "Topics");
  await fill(kim, { Topic: topic });
  await kim.keyboard.press("Enter");
  await press(button(kim, "Next"));
  await expect(kim.getByText(keys.at(-1))).toBeVisible();
  await press(button(kim, "Previous"));
  await expect(kim.getByText(keys[0])).toBeVisible();
});

test("a report still names a player who has deleted their account", async ({ kim, server }) => {
  const [ada, { id: playerId }] = [await guest(server, "Ada"), await guest(server, "Mallory")];
  await ada.report(playerId, "Threats");
  await server.admin.deletePlayer({ playerId });
  await visit(kim, "Reports", "Review");
  await expect(kim.getByRole("heading", { name: "Report about Mallory" })).toBeVisible();
  await expect(kim.getByText("deleted", { exact: true })).toBeVisible();
  await expect(await begin(kim, "Ban")).toContainText("Ban Mallory");
  await kim.keyboard.press("Escape");
  await server.admin.deletePlayer({ playerId, immediately: true });
  await expect(button(kim, "Ban")).toBeHidden();
});
