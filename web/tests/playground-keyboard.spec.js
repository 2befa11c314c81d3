// This test takes the whole tour with Tab, Shift+Tab, Enter and typed text. It never clicks or sets the focus.

import { button, expect, test } from "./fixtures.js";
import { press } from "./keyboard.js";
import { doneStep, mailedCode, phones, row, tab, texts } from "./playground.js";

test.use({ contextOptions: { reducedMotion: "reduce" } });

/** The field must have taken the focus by itself. */
async function submit(field, text) {
  await expect(field).toBeFocused();
  await field.page().keyboard.type(text);
  await field.page().keyboard.press("Enter");
}

test("the whole tour by keyboard alone", async ({ page, server }) => {
  const [ada, bob] = await phones(page, server);
  const step = (name, act) =>
    test.step(name, async () => {
      await expect(page.locator("[aria-current=step]")).toContainText(name);
      await act();
      await expect(doneStep(page, name)).toBeVisible();
    });

  await step("Make friends", async () => {
    await press(tab(ada, "Friends"));
    await press(button(ada, "Add Bob"));
    await press(button(bob, "Accept"));
    await expect(bob.locator(".screen")).toBeFocused();
  });

  await step("Chat and react", async () => {
    await press(button(row(ada, "Bob"), "Chat"));
    await submit(ada.getByRole("textbox"), "Hello");
    await press(tab(bob, "Chat"));
    await press(bob.getByRole("button", { name: "Hello" }));
    await press(button(bob, "👍"));
  });

  await step("Claim a promotion", async () => {
    await press(tab(ada, "Home"));
    await press(button(ada, "Install"));
    await press(button(ada, "Claim the reward"));
  });

  await step("Team up", async () => {
    await press(tab(ada, "Party"));
    await press(button(ada, "Start a party"));
    await press(button(ada, "Invite Bob"));
    await press(button(bob, "Accept"));
    await press(button(bob, "Ready"));
    await press(button(ada, "Ready"));
    await press(button(ada, "Start the match"));
  });

  await step("Send a gift", async () => {
    await press(tab(ada, "Friends"));
    await press(button(row(ada, "Bob"), "More"));
    await press(button(ada, "Send a gift"));
    await press(button(ada, "Back"));
    await press(button(bob, "Open"));
    await expect(bob.getByText("Your gift is open")).toBeVisible();
  });

  await step("Join a guild", async () => {
    await press(tab(bob, "Guild"));
    await press(button(row(bob, "Early Birds"), "Join"));
  });

  await step("Cut the network", async () => {
    await press(button(bob, "Cut network"));
    await press(button(row(ada, "Bob"), "Chat"));
    await submit(ada.getByRole("textbox"), "Gone?");
    await press(button(bob, "Cut network"));
    await press(tab(bob, "Chat"));
    await press(bob.getByRole("button", { name: "Gone?" }));
    await expect(texts(bob)).toHaveText(["Hello", "Gone?"]);
  });

  await step("Recover by email", async () => {
    await press(tab(bob, "Home"));
    await press(button(bob, "Add an email"));
    await submit(bob.getByRole("textbox"), await mailedCode(page, "Confirm your email address"));
    await expect(bob.getByText("The account can be recovered with")).toBeVisible();
    await press(button(bob, "Lose phone"));
    await press(button(bob, "Sign in by email"));
    await submit(bob.getByRole("textbox"), await mailedCode(page, "Your sign-in code"));
  });

  await expect(page.getByText("That is the tour.")).toBeVisible();
  await press(button(page, "More to try"));
  await expect(page.getByText("Meet someone.")).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(page.getByText("Meet someone.")).toBeHidden();
});
