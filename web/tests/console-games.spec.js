import { Endpoint, randomId, reasonOf } from "guildhall";
import {
  attempt,
  begin,
  button,
  card,
  CONFIRM,
  expect,
  finish,
  follow,
  GAME,
  guest,
  inspect,
  perform,
  row,
  submit,
  takeSecret,
  test,
  visit,
} from "./console.js";

test("a game's settings are saved as typed, or refused in words", async ({ kim, server }) => {
  await visit(kim, "Games", GAME);
  const chat = await attempt(card(kim, "Chat"), "Edit", { "Days that messages are kept": "0" });
  await expect(chat.getByRole("alert")).toContainText("Messages must be kept for some time");
  await finish(chat, {
    "Days that messages are kept": "0.5",
    "Allowed words": "Scunthorpe",
    "Mask blocked words, and send the message": true,
  });

  const teams = await attempt(card(kim, "Teams"), "Edit", { "Kinds of team": "" });
  await expect(teams.getByRole("alert")).toHaveText("A game needs at least one kind of team.");
  await submit(teams, { "Kinds of team": "squad\nguild (lasting)", capacity: true });
  await expect(teams.getByRole("alert")).toContainText("This removes or changes party and clan (lasting).");
  await finish(teams, { [CONFIRM]: true });

  const clients = await attempt(card(kim, "Clients"), "Edit", { "Reserved presence keys": "k".repeat(600) });
  await expect(clients.getByRole("alert")).toContainText("“Reserved presence keys” is too long.");
  await finish(clients, { "Reserved presence keys": "", "Allowed origins": "https://Play.example.com/\n\n" });

  const rules = await begin(card(kim, "Rules for “guild”"), "Edit", {
    "Ranks, from the lowest": "recruit\nelder: invite, kick\nchief",
    "Who writes shared keys": "motd: elder",
    "Days until an absent leader is replaced": "0",
    "Tags are unique": true,
  });
  await submit(rules);
  await expect(rules.getByRole("alert")).toContainText("“motd: elder” must be a key, or a key and a rank");
  await submit(rules, { "Who writes shared keys": "motd = elder\ntreasury" });
  await expect(rules.getByRole("alert")).toContainText("A leader must be allowed some time away.");
  await inspect(kim, "team-rules");
  await finish(rules, { "Days until an absent leader is replaced": "" });
  // A save that changes nothing must reset nothing.
  await perform(card(kim, "Chat"), "Edit");
  await inspect(kim, "game-settings");

  expect(await server.admin.getGameSettings({ game: GAME })).toMatchObject({
    chatRetentionSeconds: 43_200,
    allowedWords: ["Scunthorpe"],
    maskWords: true,
    allowedOrigins: ["https://play.example.com"],
    teamKinds: [
      { name: "squad", lasting: false },
      { name: "guild", lasting: true },
    ],
    reservedTeamFields: ["capacity"],
    teamRules: [
      {
        kind: "guild",
        ranks: [{ name: "recruit" }, { name: "elder", permissions: ["invite", "kick"] }, { name: "chief" }],
        teamKeys: [
          { key: "motd", rank: "elder" },
          { key: "treasury", rank: "" },
        ],
        uniqueTags: true,
      },
    ],
  });
});

test("a call in flight cannot be cancelled, and a lost reply can be asked for again", async ({ kim, server }) => {
  let loseReply;
  const isLost = new Promise((resolve) => (loseReply = resolve));
  await kim.route("**/CreateGame", async (route) => {
    await route.fetch();
    await isLost;
    await route.abort();
  });
  await visit(kim, "Games");
  const dialog = await begin(kim, "New game", { Id: "moon-base" });
  await kim.keyboard.press("Enter");
  await expect(button(dialog, "Cancel")).toBeDisabled();
  await kim.keyboard.press("Escape");
  await kim.keyboard.press("Escape");
  loseReply();
  await expect(dialog.getByRole("alert")).toContainText("Cannot reach the server.");

  await kim.unroute("**/CreateGame");
  const key = await takeSecret(await submit(dialog));
  await new Endpoint(server.url).gameServer(key).signIn("player-7");
});

test("an admin manages keys and a private game's testers", async ({ kim, server, game }) => {
  await visit(kim, "Games");
  const rotation = await attempt(kim, "Rotate the signing key");
  await expect(rotation).toContainText("New tokens are signed with the key");
  await finish(rotation);

  await follow(kim, GAME);
  await follow(kim, "Keys and testers");
  const key = await takeSecret(await attempt(kim, "New key", { Name: "Matchmaker" }));
  const revocation = await begin(row(kim, "The first key"), "Revoke");
  await expect(revocation.getByRole("heading")).toHaveText(`Revoke “The first key” of ${GAME}?`);
  await finish(revocation);
  await expect(game.signIn("player-7")).rejects.toThrow("not a valid server key");
  await new Endpoint(server.url).gameServer(key).signIn("player-7");

  const secret = randomId();
  const ada = await guest(server, "Ada", secret);
  const signIn = (deviceSecret) =>
    new Endpoint(server.url).signInGuest(GAME, deviceSecret).then(({ id }) => id, reasonOf);
  const unknown = await attempt(kim, "Add a tester", { Player: "nobody" });
  await expect(unknown.getByRole("alert")).toHaveText("No player goes by that.");
  await finish(unknown, { Player: (await ada.account()).friendCode });
  await perform(kim, "Make private");
  await expect(card(kim, "Testers")).toContainText("This game is private.");
  expect(await signIn(secret)).toBe(ada.id);
  await inspect(kim, "game-access");
  await perform(row(kim, "Ada"), "Remove");
  await expect.poll(() => signIn(secret)).not.toBe(ada.id);

  await visit(kim, "Games");
  await expect(row(kim, GAME)).toContainText("private");
  await inspect(kim, "games");
});
