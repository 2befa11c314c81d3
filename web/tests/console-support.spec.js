import { readFileSync } from "node:fs";
import { Endpoint, randomId } from "guildhall";
import {
  attempt,
  begin,
  button,
  card,
  dialogOf,
  expect,
  fill,
  findPlayer,
  finish,
  follow,
  GAME,
  guest,
  inspect,
  localTime,
  MARKUP,
  perform,
  press,
  row,
  submit,
  test,
  visit,
} from "./console.js";

async function exportPlayer(page) {
  const [download] = await Promise.all([page.waitForEvent("download"), perform(page, "Export")]);
  return readFileSync(await download.path(), "utf8");
}

test("support finds a player, sets parental controls and erases the account", async ({ kim, server }) => {
  const [ada, odd] = [await guest(server, "Ada"), await guest(server, MARKUP)];
  await odd.requestFriend(ada.id);
  await ada.acceptFriend(odd.id);
  await ada.updateProfile({ handle: "lovelace" });
  await findPlayer(kim, "nobody@example.com");
  await expect(kim.getByText("No player goes by that.")).toBeVisible();
  for (const text of [(await ada.account()).friendCode.toLowerCase(), " @LoveLace "]) {
    await findPlayer(kim, text);
    await expect(kim.getByRole("heading", { name: "Ada" })).toBeVisible();
  }
  await expect(card(kim, "Devices")).toContainText("Pixel 9");

  const parental = card(kim, "Parental settings");
  await perform(parental, "Edit", { "Age band": "child", "Friend requests from": "nobody", "Turn chat off": true });
  const { ageBand, settings } = await ada.account();
  expect(ageBand).toBe("child");
  expect(settings.parentalControls).toMatchObject({ friendRequests: "nobody", chatOff: true });
  await inspect(kim, "player");
  await follow(kim, "Friends and teams");
  await expect(card(kim, "Friends").getByRole("link")).toContainText(MARKUP);
  await inspect(kim, "player-social");

  await perform(kim, "Delete", { "Erase it now. This cannot be undone.": true });
  await expect(kim.getByText("This account was erased")).toBeVisible();
  await visit(kim, "Players", "Deleted");
  await expect(row(kim, ada.id)).toContainText("erased");
  await inspect(kim, "players-deleted");
});

test("an email finds a deleted or imported account, and a button undoes the deletion", async ({ kim, server }) => {
  const players = [
    { externalId: "7", displayName: "Ada", email: "ada@example.com", emailVerified: true },
    { externalId: "8", displayName: "Bob", email: "ada@example.com" },
  ];
  await server.admin.importPlayers({ game: GAME, players });
  await findPlayer(kim, "7");
  await perform(kim, "Delete");
  await expect(kim.getByText("This account is closed")).toBeVisible();

  await findPlayer(kim, "ada@example.com");
  await expect(row(kim, "Bob")).toContainText("imported and not verified");
  const deleted = row(kim, "deleted");
  await inspect(kim, "players");
  await expect(deleted).toContainText(/Ada.*Email/);
  await follow(kim, await deleted.getByRole("link").textContent());
  const undone = await attempt(kim, "Undo deletion", { Reason: "ticket 7" });
  await expect(undone).toContainText("email ada@example.com");
  await finish(undone);
  await expect(kim.getByText("This account is closed")).toHaveCount(0);
});

test("a stolen account is restored, and its export names no staff", async ({ kim, server }) => {
  const secret = randomId();
  const ada = await guest(server, "Ada", secret);
  const [ownWay] = (await ada.account()).waysIn;
  // The form has whole seconds, so this waits for one in which only she had the account.
  const asOf = Math.ceil(Date.now() / 1000) * 1000;
  await expect.poll(Date.now).toBeGreaterThan(asOf);
  await ada.link({ secret: randomId() });
  await ada.link({ secret: randomId() });
  await ada.unlink(ownWay.id);

  await findPlayer(kim, ada.id);
  const restore = await begin(kim, "Restore", { "As it was at": localTime(asOf + 3_600_000), Reason: "ticket 7" });
  const ways = await restore.getByRole("group").locator("label").allTextContents();
  expect(new Set(ways).size).toBe(3);
  await inspect(kim, "restore");
  await submit(restore);
  await expect(restore.getByRole("alert")).toHaveText("“As it was at” must be in the past.");
  await submit(restore, { "As it was at": localTime(asOf) });
  await expect(restore.getByRole("listitem")).toHaveText([/device Pixel 9/]);
  await finish(dialogOf(kim));
  expect((await new Endpoint(server.url).signInGuest(GAME, secret)).id).toBe(ada.id);

  await follow(kim, "Activity");
  await expect(row(kim, "account restored")).toContainText("ticket 7");
  await inspect(kim, "player-activity");
  const exported = await exportPlayer(kim);
  expect(exported).toContain("account_restored");
  expect(exported).not.toMatch(/ticket 7|operator:kim/);
});

test("an account that a thief has merged into their own is restored to its owner", async ({ kim, server }) => {
  const [ownSecret, thiefsSecret] = [randomId(), randomId()];
  const [ada, thief] = [await guest(server, "Ada", ownSecret), await guest(server, "Mallory", thiefsSecret)];
  const asOf = Math.ceil(Date.now() / 1000) * 1000;
  await expect.poll(Date.now).toBeGreaterThan(asOf);
  await thief.merge(ada);

  await findPlayer(kim, ada.id);
  await finish(
    await attempt(kim, "Restore", {
      "As it was at": localTime(asOf),
      "The owner's id then": ada.id,
      Reason: "ticket 8",
    }),
  );
  const signIn = (secret) => new Endpoint(server.url).signInGuest(GAME, secret);
  // The merged account keeps the id that it got in the merge, but only its owner can get in.
  expect((await signIn(ownSecret)).id).toBe(thief.id);
  expect((await signIn(thiefsSecret)).isNew).toBe(true);
});

test("support finds a player by an id in a namespace, and sees their requests", async ({ kim, server, game }) => {
  const { playerId } = await game.signIn("7", { namespace: "psn" });
  await (await guest(server, "Bob")).requestFriend(playerId);
  await visit(kim, "Players");
  await press(kim.getByText("The game has several kinds of id"));
  await fill(kim, { "Namespace of the game's id": "psn", "Find a player": "7" });
  await kim.keyboard.press("Enter");
  await expect(kim.getByText(playerId)).toBeVisible();

  await follow(kim, "Friends and teams");
  await press(button(kim, "Requests received"));
  await expect(kim.getByRole("main").getByRole("link", { name: "Bob" })).toBeVisible();
});
