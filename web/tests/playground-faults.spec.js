// These tests cover bad moments: a cut network, a lost reply, a double click, and steps taken out of order.

import { ask, button, expect, inspect, MARKUP, test } from "./fixtures.js";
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

test("a message stays pending while the player is out of the room", async ({ page, server }) => {
  const [ada, bob] = await phones(page, server);
  await makeFriends(ada, bob);
  await button(row(ada, "Bob"), "Chat").click();
  await say(ada, "Before the tunnel");
  await expect(texts(ada)).toHaveText(["Before the tunnel"]);

  await button(ada, "Cut network").click();
  await say(ada, "In the tunnel");
  await open(ada, "Home");
  await open(ada, "Chat");
  await ada.getByRole("button", { name: "Before the tunnel" }).click();
  await expect(ada.locator("li.pending")).toHaveText(["In the tunnelSending…"]);

  await button(ada, "Cut network").click();
  await expect(texts(ada)).toHaveText(["Before the tunnel", "In the tunnel"]);
  await expect(ada.locator("li.pending")).toHaveCount(0);
});

/** Lets the server carry out the next call of a method, and reloads the page before it has the reply. */
async function reloadBeforeReply(page, method, act) {
  let answered;
  const reply = new Promise((resolve) => (answered = resolve));
  await page.route(`**/${method}`, (route) => answered(route.fetch()), { times: 1 });
  await act();
  expect((await reply).status()).toBe(200);
  await page.reload();
}

test("a reload before the reply to a hand-off loses no reward", async ({ page, server }) => {
  const [ada] = await phones(page, server);
  await reloadBeforeReply(page, "RedeemHandOff", () => button(ada, "Install").click());
  await button(ada, "Claim the reward").click();
  await expect(ada.getByText("with a golden watering can")).toBeVisible();
});

test("a reload before the reply to a transfer code loses no player", async ({ page, server }) => {
  const [ada, bob] = await phones(page, server);
  await makeFriends(ada, bob);

  await button(ada, "New phone").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog.locator("code")).toContainText("-");
  await dialog.getByRole("textbox").fill(await dialog.locator("code").textContent());
  await reloadBeforeReply(page, "RedeemTransferCode", () => button(dialog, "Move").click());

  await expect(ada.getByText("on phone 2")).toBeVisible();
  await open(ada, "Friends");
  await expect(button(row(ada, "Bob"), "Chat")).toBeVisible();
});

test("a reload before the reply to a recovery loses no player", async ({ page, server }) => {
  const [ada, bob] = await phones(page, server);
  await addEmail(ada);
  await makeFriends(ada, bob);
  await button(ada, "Lose phone").click();
  await button(ada, "Sign in by email").click();
  const code = await mailedCode(page, "Your sign-in code");
  await reloadBeforeReply(page, "SignInEmail", () => enterCode(ada, "Code from the email", code));

  await expect(ada.getByText("on phone 2")).toBeVisible();
  await expect(doneStep(page, "Recover by email")).toBeVisible();
  await open(ada, "Friends");
  await expect(button(row(ada, "Bob"), "Chat")).toBeVisible();
});

/** Lets a test hold back the calls of one method, whether they go over HTTP or on the socket. */
async function interceptCalls(page) {
  let heldMethod;
  const waiting = [];
  const forward = (urlOrFrame, send) => {
    if (heldMethod && urlOrFrame.includes(heldMethod)) waiting.push(send);
    else send();
  };
  await page.route("**/guildhall.v1.*/*", (route) => forward(route.request().url(), () => route.continue()));
  await page.routeWebSocket(/./, (socket) => {
    const toServer = socket.connectToServer();
    socket.onMessage((frame) => forward(String(frame), () => toServer.send(frame)));
  });
  return {
    hold(method) {
      heldMethod = method;
    },
    release() {
      heldMethod = undefined;
      for (const send of waiting.splice(0)) send();
    },
  };
}

test("a field that appears late does not take the typing from the other phone", async ({ page, server }) => {
  const calls = await interceptCalls(page);
  const [ada, bob] = await phones(page, server);
  await makeFriends(ada, bob);
  await button(row(ada, "Bob"), "Chat").click();
  const adasField = ada.getByRole("textbox", { name: "Message" });
  await expect(adasField).toBeFocused();

  const typeWhileBobWaits = async (bobsButton, method, bobsField) => {
    calls.hold(method);
    await bobsButton.click();
    await adasField.fill("Hel");
    await expect(bobsField).toBeHidden();
    calls.release();
    await expect(bobsField).toBeVisible();
    await page.keyboard.type("lo");
    await expect(adasField).toHaveValue("Hello");
  };
  await typeWhileBobWaits(button(bob, "Add an email"), "SendLinkCode", bob.getByLabel("Code from the email"));
  await open(bob, "Friends");
  await typeWhileBobWaits(button(row(bob, "Ada"), "Chat"), "OpenDirect", bob.getByRole("textbox", { name: "Message" }));
});

test("a chat survives a killed server and a cut network", async ({ page, server }) => {
  const [ada, bob] = await phones(page, server);
  await makeFriends(ada, bob);
  await open(bob, "Friends");
  await button(row(ada, "Bob"), "Chat").click();
  await button(row(bob, "Ada"), "Chat").click();
  await say(ada, "Hello");
  await expect(texts(bob)).toHaveText(["Hello"]);

  await server.kill();
  await say(ada, MARKUP);
  await expect(ada.getByText("Sending…")).toBeVisible();
  await expect(bob.getByText("Reconnecting")).toBeVisible();
  await button(row(bob, "Hello"), "👍").click();
  await expect(bob.getByRole("alert")).toContainText("This phone is offline");
  await server.run();
  for (const phone of [ada, bob]) await expect(texts(phone)).toHaveText(["Hello", MARKUP]);

  await button(bob, "Cut network").click();
  await say(bob, "Sent from a tunnel");
  await say(ada, "Are you there?");
  await expect(texts(ada)).toHaveText(["Hello", MARKUP, "Are you there?"]);
  await expect(texts(bob)).toHaveText(["Hello", MARKUP]);
  await button(bob, "Cut network").click();
  for (const phone of [ada, bob]) {
    await expect(texts(phone)).toHaveText(["Hello", MARKUP, "Are you there?", "Sent from a tunnel"]);
  }
});

test("the party's screen follows a declined invitation and a member who leaves", async ({ page, server }) => {
  const [ada, bob] = await phones(page, server);
  await makeFriends(ada, bob);
  await teamUp(ada, bob);
  for (const phone of [ada, bob]) await button(phone, "Ready").click();
  await button(ada, "Start the match").click();
  for (const phone of [ada, bob]) await expect(phone.getByText("The roster is signed")).toBeVisible();

  await ask(bob, "Leave");
  await expect(ada.getByText("Party of 1/3")).toBeVisible();
  await expect(ada.getByText("The roster is signed")).toBeHidden();

  await button(ada, "Invite Bob").click();
  await expect(ada.getByText("The invitation is sent.")).toBeVisible();
  await button(bob, "Decline").click();
  await expect(button(bob, "Accept")).toBeHidden();
  await expect(ada.getByText(/invited|invitation/i)).toBeHidden();
  await button(ada, "Invite Bob").click();
  await expect(button(bob, "Accept")).toBeVisible();
});

test("a tap on a cut phone is refused at once, and does not run later", async ({ page, server }) => {
  const [ada] = await phones(page, server);
  await button(ada, "Cut network").click();
  const dialog = await ask(ada, "Rename", { Name: "Too late" });
  await expect(dialog.getByRole("alert")).toContainText("This phone is offline");
  await button(dialog, "Cancel").click();
  await open(ada, "Party");
  await button(ada, "Start a party").click();
  await expect(ada.getByRole("alert")).toContainText("This phone is offline");
  await inspect(page, "playground-cut");

  await button(ada, "Cut network").click();
  await expect(ada.getByText("Online", { exact: true })).toBeVisible();
  await expect(ada.getByText("You are in no party.")).toBeVisible();
  // This would be refused if the first tap had started a party after all.
  await button(ada, "Start a party").click();
  await expect(row(ada, "Ada")).toContainText("leader");
  await expect(ada.getByRole("alert")).toBeHidden();
});

test("a double click is one action", async ({ page, server }) => {
  const [ada] = await phones(page, server);
  await button(ada, "Install").dblclick();
  await button(ada, "Claim the reward").dblclick();
  await expect(ada.getByText("with a golden watering can")).toBeVisible();
  await expect(ada.getByRole("alert")).toBeHidden();
  await open(ada, "Chat");
  await ada.getByRole("button", { name: "Juno" }).click();
  await expect(texts(ada)).toHaveText(["I came for my reward!", "Welcome! Here is a golden watering can."]);

  // On a quick server, the second click lands on a button that the first has brought to the screen.
  await open(ada, "Party");
  await button(ada, "Start a party").click();
  await button(ada, "Leave").hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await expect(page.getByRole("dialog")).toBeHidden();
  await ask(ada, "Leave");

  // These two are not marked as a double click, so only the busy button stops the second.
  await button(ada, "Start a party").evaluate((element) => [element.click(), element.click()]);
  await expect(ada.getByText("Party of 1/3")).toBeVisible();
  await expect(ada.getByRole("alert")).toBeHidden();
});

test("the tour's steps tick by whichever way they are done", async ({ page, server }) => {
  const [ada, bob] = await phones(page, server);
  for (const phone of [ada, bob]) await open(phone, "Friends");
  await button(ada, "Add Bob").click();
  await button(bob, "Add Ada").click();
  await expect(doneStep(page, "Make friends")).toBeVisible();

  await open(ada, "Home");
  await button(ada, "Install").click();
  await expect(button(ada, "Claim the reward")).toBeVisible();
  await open(ada, "Friends");
  await button(ada, "Add Juno 🤖").click();
  await button(row(ada, "Juno"), "Chat").click();
  await say(ada, "Hi");
  await expect(doneStep(page, "Claim a promotion")).toBeVisible();

  await button(page, "Skip this step").click();
  await expect(page.locator("[aria-current=step]")).toHaveText("4. Team up");
});

test("an invitation to the advertised game does not cost its promotion", async ({ page, server }) => {
  const [ada, bob] = await phones(page, server);
  await makeFriends(ada, bob);
  await open(bob, "Party");
  await button(bob, "Start a party").click();
  await button(bob, "Invite Ada").click();
  await button(ada, "Switch game and accept").click();
  await expect(ada.getByText("Party of 2/3")).toBeVisible();
  await open(ada, "Home");
  await button(ada, "Claim the reward").click();
  await expect(doneStep(page, "Claim a promotion")).toBeVisible();
});

test("an emailed code can wait, and a lost phone stays lost after a reload", async ({ page, server }) => {
  const [ada] = await phones(page, server);
  await button(ada, "Add an email").click();
  const code = await mailedCode(page, "Confirm your email address");
  for (const screen of ["Friends", "Home"]) await open(ada, screen);
  await enterCode(ada, "Code from the email", code);
  await expect(ada.getByText("The account can be recovered with")).toBeVisible();
  await button(ada, "Lose phone").click();
  await expect(button(ada, "Sign in by email")).toBeVisible();
  await page.reload();
  await expect(button(ada, "Sign in by email")).toBeVisible();
});

test("a long wait for another code is given in minutes", async ({ page, server }) => {
  const [ada] = await phones(page, server);
  await button(ada, "Add an email").click();
  await expect(async () => {
    await button(ada, "Send a new code").click();
    await expect(ada.getByRole("alert")).toContainText(/try again in \d+ minutes/, { timeout: 500 });
  }).toPass({ intervals: [0], timeout: 45_000 });
});
