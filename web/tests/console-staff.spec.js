import { createHmac } from "node:crypto";
import { ADMIN_KEY } from "../../sdk/typescript/test/server.js";
import {
  attempt,
  button,
  card,
  expect,
  field,
  fill,
  findPlayer,
  guest,
  inspect,
  menu,
  perform,
  press,
  row,
  signIn,
  signInAsNew,
  takeSecret,
  test,
  visit,
} from "./console.js";

/** Returns what an authenticator app shows, some steps of 30 seconds from now. */
function codeFor(secret, stepsAhead) {
  const digits = [...secret].map((letter) => "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567".indexOf(letter));
  const bits = digits.map((digit) => digit.toString(2).padStart(5, "0")).join("");
  const key = Buffer.from(bits.match(/.{8}/g).map((byte) => parseInt(byte, 2)));
  const step = Buffer.alloc(8);
  step.writeBigUInt64BE(BigInt(Math.floor(Date.now() / 30_000) + stepsAhead));
  const hash = createHmac("sha1", key).update(step).digest();
  const number = hash.readUInt32BE(hash.at(-1) & 15) & 0x7fffffff;
  return String(number % 1_000_000).padStart(6, "0");
}

test("the first admin adds a viewer, who can change nothing", async ({ page, server }) => {
  await page.goto(server.adminUrl);
  await inspect(page, "sign-in");
  await press(button(page, "First time? Use the admin key"));
  await page.keyboard.type("a wrong key\n");
  await expect(page.getByRole("alert")).toHaveText("This is not the admin key.");
  await fill(page, { "Admin key": ADMIN_KEY });
  await page.keyboard.press("Enter");

  await visit(page, "Games");
  await expect(page.getByText("No game yet.")).toBeVisible();
  await takeSecret(await attempt(page, "New game", { Id: "comet-clash" }));
  await visit(page, "Operators");
  const password = await takeSecret(await attempt(page, "New operator", { Name: "Vic" }));
  await press(button(page, "Sign out"));
  await expect(field(page, "Password")).toBeVisible();

  await signIn(page, server, "vic", password);
  const pages = ["Overview", "Players", "Reports", "Guilds", "Channels", "Campaigns", "Games", "Audit log"];
  await expect(menu(page).getByRole("link")).toHaveText(pages);
  await findPlayer(page, (await guest(server, "Ada")).id);
  await expect(card(page, "Parental settings")).toBeVisible();
  await expect(page.getByRole("main").getByRole("button")).toHaveCount(0);
  await visit(page, "Games", "comet-clash", "Webhook");
  await expect(page.getByText("Nothing has failed.")).toBeVisible();
  await expect(page.getByRole("alert")).toHaveCount(0);

  await server.kill();
  await expect(page.getByRole("alert")).toContainText("Cannot reach the server.");
  await inspect(page, "error");
  await press(button(page.getByRole("alert"), "Try again"));
  await expect(page.getByRole("alert")).toContainText("Cannot reach the server.");
  await server.run();
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("an operator adds a second factor, and an admin removes it", async ({ page, lee, server }) => {
  const password = await signInAsNew(page, server, "mo", "moderator");
  await press(page.getByRole("link", { name: "Your account" }));
  await press(button(page, "Add an authenticator app"));
  const secret = await field(page, "Secret").inputValue();
  await expect(page.getByRole("img", { name: "QR code" })).toBeVisible();
  await inspect(page, "second-factor");
  await fill(page, { Code: codeFor(secret, 0), "Your password": password });
  await page.keyboard.press("Enter");
  await expect(page.getByText("Your sign-ins need a code")).toBeVisible();

  await press(button(page, "Sign out"));
  await expect(field(page, "Password")).toBeVisible();
  await signIn(page, server, "mo", password);
  await expect(field(page, "Code")).toBeFocused();
  await page.keyboard.type(`${codeFor(secret, -10)}\n`);
  await expect(page.getByRole("alert")).toContainText("The code is wrong");
  await fill(page, { Code: codeFor(secret, 1) });
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { name: "Overview" })).toBeVisible();

  await visit(lee, "Operators");
  await inspect(lee, "operators");
  await perform(lee, "Remove second factor");
  await server.admin.signIn({ name: "mo", password });
});

test("an admin's own new password stays in view, although it ends their sign-in", async ({ kim, server }) => {
  await visit(kim, "Operators");
  const dialog = await attempt(row(kim, "kim"), "New password");
  await expect(kim.getByText("Your sign-in has ended.")).toBeVisible();
  await signIn(kim, server, "kim", await takeSecret(dialog));
  await expect(kim.getByRole("heading", { name: "Overview" })).toBeVisible();
});

test("the audit log offers a viewer no private room, and takes no year before 1970", async ({ page, server, game }) => {
  expect(game).toBeDefined();
  const [ada, bob] = [await guest(server, "Ada"), await guest(server, "Bob")];
  const room = await ada.openDirect(bob.id);
  await server.admin.listRoomMessages({ roomId: room.id });
  await signInAsNew(page, server, "vic", "viewer");
  await visit(page, "Audit log");
  await expect(row(page, "topic read")).toContainText(`chat/${room.id}`);
  await expect(row(page, "topic read").getByRole("link")).toHaveCount(0);

  await fill(page, { From: "0026-01-01T00:00" });
  expect(await page.getByLabel("From").evaluate((input) => input.validity.rangeUnderflow)).toBe(true);
});
