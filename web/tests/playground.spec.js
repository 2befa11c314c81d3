// These tests cover the main task of each feature in the playground.

import { Endpoint, randomId } from "guildhall";
import { ask, button, expect, inspect, MARKUP, test, useFreshBuild } from "./fixtures.js";
import { press } from "./keyboard.js";
import {
  addEmail,
  doneStep,
  enterCode,
  mailedCode,
  makeFriends,
  open,
  phones,
  row,
  say,
  teamUp,
  texts,
} from "./playground.js";

test.use({ contextOptions: { reducedMotion: "reduce" } });

test("friends in two games see each other, chat, react and report", async ({ page, server }) => {
  const [ada, bob] = await phones(page, server);
  await expect(ada.getByText("Trade lasers for turnips")).toBeVisible();
  await inspect(page, "playground-start");

  await makeFriends(ada, bob);
  await button(bob, "Angler").click();
  await expect(row(ada, "Bob")).toContainText("Turnip Valley · Angler");
  await expect(page.getByRole("region", { name: "Cells" })).toContainText("presence:turnip-valley buildAngler");

  const said = ["Hello from Comet Clash!", "Hi! Come and grow turnips with me."];
  await button(row(ada, "Bob"), "Chat").click();
  await say(ada, said[0]);
  await button(bob, "Chat 1").click();
  await bob.getByRole("button", { name: said[0] }).click();
  await button(bob, "👍").click();
  await expect(button(ada, "👍 1")).toBeVisible();
  await say(bob, said[1]);
  await expect(texts(ada)).toHaveText(said);
  await expect(button(bob, "Chat")).toBeVisible();

  await say(ada, "noob");
  await expect(ada.getByRole("alert")).toContainText("a word that this game does not allow");
  await expect(ada.getByRole("textbox")).toHaveValue("noob");

  await ask(row(ada, said[1]), "Report", { "What is wrong with it?": "turnips" });
  await expect.poll(async () => (await server.admin.listReports({})).reports[0]?.reason).toBe("turnips");
});

test("two people in two browsers meet by a friend code", async ({ page, browser, server }) => {
  const [ada] = await phones(page, server);
  const otherBrowser = await browser.newContext();
  await useFreshBuild(otherBrowser, server);
  const otherPage = await otherBrowser.newPage();
  const [visitor] = await phones(otherPage, server);
  await ask(visitor, "Rename", { Name: MARKUP });

  await addEmail(ada);
  await button(visitor, "Add an email").click();
  await expect(otherPage.getByRole("region", { name: "Mailbox" }).getByRole("group")).toHaveCount(1);

  for (const phone of [ada, visitor]) await open(phone, "Friends");
  await expect(ada.locator(".friend-code")).toContainText("-");
  const code = await ada.locator(".friend-code").textContent();
  await enterCode(visitor, "Someone's friend code", "AAAAA-AAAAA");
  await expect(visitor.getByRole("alert")).toBeVisible();
  await enterCode(visitor, "Someone's friend code", code.toLowerCase());
  await expect(ada.getByText(`${MARKUP} wants to be friends.`)).toBeVisible();
  await inspect(page, "playground-friends");
  await button(ada, "Accept").click();

  await button(row(visitor, "Ada"), "Chat").click();
  await say(visitor, "Hello from another browser");
  await button(row(ada, MARKUP), "Chat").click();
  await expect(texts(ada)).toHaveText(["Hello from another browser"]);
  await otherBrowser.close();
});

test("a block stops messages until it is lifted", async ({ page, server }) => {
  const [ada, bob] = await phones(page, server);
  await makeFriends(ada, bob);
  await open(bob, "Friends");
  await button(row(bob, "Ada"), "Chat").click();
  await say(bob, "Before");
  await expect(texts(bob)).toHaveText(["Before"]);

  await button(row(ada, "Bob"), "More").click();
  await ask(ada, "Block");
  await expect(button(ada, "Unblock")).toBeVisible();
  await say(bob, "During");
  await expect(bob.getByRole("alert")).toBeVisible();
  await inspect(page, "playground-block");

  await button(ada, "Back").click();
  await button(row(ada, "Bob is blocked"), "Unblock").click();
  await expect(button(ada, "Add Bob")).toBeVisible();
  await say(bob, "After");
  await open(ada, "Chat");
  await ada.getByRole("button", { name: "After" }).click();
  await expect(texts(ada)).toHaveText(["Before", "After"]);
});

test("the two team up without the promotion, and the leader kicks", async ({ page, server }) => {
  const [ada, bob] = await phones(page, server);
  await makeFriends(ada, bob);
  await button(ada, "Add Pixel 🤖").click();
  await teamUp(ada, bob);
  await button(ada, "Invite Pixel").click();
  await expect(ada.getByText("Party of 3/3")).toBeVisible();
  for (const phone of [ada, bob]) await button(phone, "Ready").click();
  await button(ada, "Start the match").click();
  await expect(doneStep(page, "Team up")).toBeVisible();
  await expect(button(bob, "Kick")).toHaveCount(0);
  await inspect(page, "playground-party");

  await ask(row(ada, "Bob"), "Kick");
  await expect(bob.getByText("You are in no party.")).toBeVisible();
  await expect(ada.getByText("Party of 2/3")).toBeVisible();
});

test("a player finds and joins a guild, and can be in a party too", async ({ page, server }) => {
  const [ada, bob] = await phones(page, server);
  for (const phone of [ada, bob]) await open(phone, "Guild");
  await expect(bob.getByRole("list", { name: "Guilds" }).getByRole("listitem")).toHaveCount(2);
  await bob.getByRole("searchbox").fill("pump");
  await expect(row(bob, "Early Birds")).toBeHidden();
  await button(row(bob, "Pumpkin Patch"), "Join").click();
  await expect(row(bob, "Juno")).toContainText("leader");
  await inspect(page, "playground-guild");

  await open(bob, "Party");
  await button(bob, "Start a party").click();
  await expect(bob.getByText("Party of 1/3")).toBeVisible();
  await open(bob, "Guild");
  await button(bob, "Guild chat").click();
  await say(bob, "Hello, pumpkins");
  await expect(texts(bob)).toHaveText(["Hello, pumpkins"]);
  await open(bob, "Guild");
  await ask(bob, "Leave");
  await expect(bob.getByText("Find a guild")).toBeVisible();
});

test("a player joins a channel, and reads its earlier messages", async ({ page, server }) => {
  const stranger = await new Endpoint(server.url).signInGuest("comet-clash", randomId());
  await stranger.updateProfile({ displayName: "Cyd" });
  const [channel] = await stranger.channels();
  const room = await stranger.joinChannel(channel.id);
  const said = Array.from({ length: 75 }, (_, index) => `Question ${index + 1}`);
  await Promise.all(said.map((text) => room.send(text)));

  const [ada, bob] = await phones(page, server);
  await open(bob, "Chat");
  await open(ada, "Chat");
  await button(ada, "Join Help").click();
  await expect(texts(ada)).toHaveText(said.slice(-20));
  await inspect(page, "playground-channel");
  await button(ada, "Earlier messages").click();
  await expect(texts(ada)).toHaveText(said.slice(-70));
  await button(ada, "Earlier messages").click();
  await expect(texts(ada)).toHaveText(said);
  await expect(button(ada, "Earlier messages")).toBeHidden();
  await press(button(ada, "Skip to below the messages"));
  await page.keyboard.press("Tab");
  await page.keyboard.type("One answer\n");
  await expect(texts(ada)).toHaveText([...said, "One answer"]);

  await button(ada, "Cyd").last().click();
  await ask(ada, "Block");
  await button(ada, "Back").click();
  await expect(texts(ada)).toHaveText(["One answer"]);
  await button(ada, "Leave").click();
  await expect(button(ada, "Join Help")).toBeVisible();
});

test("a gift is opened in its game, and a bot sends one back", async ({ page, server }) => {
  const [ada, bob] = await phones(page, server);
  await makeFriends(ada, bob);
  await button(ada, "Add Pixel 🤖").click();
  for (const friend of ["Bob", "Pixel"]) {
    await open(ada, "Friends");
    await button(row(ada, friend), "More").click();
    await button(ada, "Send a gift").click();
    await expect(ada.getByText("Your flower is on its way.")).toBeVisible();
  }
  await expect(ada.getByText("Pixel sent you a flower")).toBeVisible();
  await inspect(page, "playground-gift");

  await button(bob, "Switch game and open").click();
  await expect(bob.getByText("Your gift is open. Enjoy the flower!")).toBeVisible();
  await expect(bob.getByText("Ada sent you")).toBeHidden();
  await button(ada, "Send a gift").click();
  await expect(ada.getByRole("alert")).toContainText("in the last 24 hours");
});

test("an account is recovered by email after its phone is lost", async ({ page, server }) => {
  const [ada, bob] = await phones(page, server);
  await button(ada, "Lose phone").click();
  await expect(ada.getByRole("alert")).toContainText("Add an email on Home first");
  await addEmail(ada);
  await makeFriends(ada, bob);

  await button(ada, "Lose phone").click();
  await button(ada, "I have found the old phone").click();
  await expect(row(ada, "Bob")).toBeVisible();
  await expect(doneStep(page, "Recover by email")).toBeHidden();

  await button(ada, "Lose phone").click();
  await button(ada, "Sign in by email").click();
  const code = await mailedCode(page, "Your sign-in code");
  await enterCode(ada, "Code from the email", "0");
  await expect(ada.getByRole("alert")).toContainText("That code is wrong");
  await inspect(page, "playground-recovery");
  await enterCode(ada, "Code from the email", code);
  await expect(row(ada, "Bob")).toBeVisible();
  await open(ada, "Home");
  await expect(ada.getByText("on phone 2")).toBeVisible();
});

test("a promotion pays its reward, which then moves to a new phone", async ({ page, server }) => {
  const [ada] = await phones(page, server);
  await button(ada, "Install").click();
  await button(ada, "Claim the reward").click();
  await expect(ada.getByText("with a golden watering can")).toBeVisible();
  const [{ views, clicks, claims }] = (await server.admin.listCampaigns({})).campaigns;
  expect([views, clicks, claims]).toEqual([1n, 1n, 1n]);

  const dialog = await ask(ada, "New phone", { "Type it on the new phone": "wrong" }, "Move");
  await expect(dialog.getByRole("alert")).toContainText("That code is wrong");
  await expect(dialog.locator("code")).toContainText("-");
  await inspect(page, "playground-new-phone");
  const code = await dialog.locator("code").textContent();
  await dialog.getByRole("textbox").fill(code.toLowerCase());
  await button(dialog, "Move").click();
  await expect(dialog).toBeHidden();
  await page.reload();
  await expect(ada.getByText("on phone 2, with a golden watering can")).toBeVisible();
  await button(ada, "Open Comet Clash").click();
  await expect(ada.getByRole("heading", { name: "Comet Clash" })).toBeVisible();
});

test("a page at another origin is let in once its game allows it", async ({ browser, server }) => {
  const [page, origin] = [await browser.newPage(), server.adminUrl];
  await page.goto(`${origin}/readyz`);
  const signIn = () =>
    page.evaluate(async (url) => {
      const request = {
        method: "POST",
        headers: { "Content-Type": "application/json", Authorization: "Bearer x", "Connect-Protocol-Version": "1" },
      };
      const body = JSON.stringify({ game: "comet-clash", deviceSecret: "x".repeat(32) });
      return fetch(`${url}/guildhall.v1.AccountService/SignInGuest`, { ...request, body }).then(
        ({ status }) => status,
        () => "blocked",
      );
    }, server.url);
  await expect.poll(signIn).toBe(200);
  await server.admin.putGameSettings({ game: "comet-clash" });
  await expect.poll(signIn).toBe(403);
  await server.admin.putGameSettings({ game: "turnip-valley" });
  await expect.poll(signIn).toBe("blocked");
  await page.close();
});
