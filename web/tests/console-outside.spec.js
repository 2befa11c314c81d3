// A game's links to outside systems. Each of those is a stand-in on this machine.

import { generateKeyPairSync } from "node:crypto";
import { PushService } from "guildhall/proto";
import { json, serve } from "../../sdk/typescript/test/stand-ins/web.js";
import { startSteam } from "../../sdk/typescript/test/stand-ins/steam.js";
import { startWebPush } from "../../sdk/typescript/test/stand-ins/web-push.js";
import {
  attempt,
  begin,
  test as base,
  card,
  expect,
  field,
  finish,
  follow,
  GAME,
  guest,
  inspect,
  perform,
  press,
  row,
  submit,
  takeSecret,
  visit,
} from "./console.js";

function standIn(start) {
  return async ({ server }, use) => {
    const site = await start();
    await use(site);
    await server.kill();
    await site.stop();
  };
}

const test = base.extend({
  receiver: standIn(() => serve(() => json({ allow: true }))),
  steam: standIn(startSteam),
  webPush: standIn(startWebPush),
});

async function expectVerdict(dialog, text) {
  await expect(dialog).toContainText(text);
  await finish(dialog);
}

test("a webhook is set up, tested, and sent its failed events again", async ({ kim, server, receiver }) => {
  await visit(kim, "Games", GAME, "Webhook");
  const setUp = await begin(kim, "Set up", { Address: receiver.url });
  await inspect(kim, "webhook-form");
  const secret = await takeSecret(await submit(setUp));
  await press(kim.getByText("Show the secret"));
  await expect(field(kim, "Secret")).toHaveValue(secret);
  await expectVerdict(await attempt(kim, "Test"), "passed");

  receiver.breakWith(json({}, 500));
  await expectVerdict(await attempt(kim, "Test"), "failed");
  await server.admin.ban({ playerId: (await guest(server, "Mallory")).id });
  await expect(row(kim, "player.banned")).toContainText("500");
  await inspect(kim, "webhook");
  await perform(row(kim, "player.banned"), "Resend");
  await server.admin.ban({ playerId: (await guest(server, "Trudy")).id });
  await expect(row(kim, "player.banned")).toHaveCount(2);
  const resend = await begin(kim, "Resend all shown");
  receiver.mend();
  await finish(resend);
  await expect(kim.getByText("Nothing has failed.")).toBeVisible();
  // The server's own next try would also empty the list, but only a resend is audited.
  expect((await server.admin.listAuditEvents({ actions: ["webhook_events_resent"] })).events).toHaveLength(2);

  const edit = await begin(kim, "Edit", { "Events in one request": "10" });
  await server.admin.putWebhook({ game: GAME, url: `${receiver.url}/v2` });
  await submit(edit);
  await expect(edit.getByRole("alert")).toContainText(`Address: now ${receiver.url}/v2`);
  await finish(edit);
  const newSecret = await takeSecret(await attempt(kim, "New secret"));
  expect(newSecret).not.toBe(secret);
  const expected = { url: `${receiver.url}/v2`, batchSize: 10, secret: newSecret };
  expect(await server.admin.getWebhook({ game: GAME })).toMatchObject(expected);
  await perform(kim, "Remove");
  await expect(kim.getByText("This game has none.")).toBeVisible();
});

test("a hook is set up and tested, and its failures are listed", async ({ kim, server, receiver }) => {
  const [ada, bob] = [await guest(server, "Ada"), await guest(server, "Bob")];
  await visit(kim, "Games", GAME, "Hook");
  const setUp = await attempt(kim, "Set up", { Address: receiver.url });
  await expect(setUp.getByRole("alert")).toContainText("Tick at least one call");
  await takeSecret(await submit(setUp, { "chat.send": true, "If it fails": "Allow" }));
  await expectVerdict(await attempt(kim, "Test"), "passed");

  receiver.breakWith(json({}, 503));
  await (await ada.openDirect(bob.id)).send("Hello");
  await expect(row(card(kim, "Recent failures"), "chat.send")).toContainText("503");
  await inspect(kim, "hook");

  const edit = await begin(kim, "Edit", { "gift.send": true });
  await server.admin.putHook({ game: GAME, url: `${receiver.url}/v2`, points: ["chat.send"], onFailure: "allow" });
  await submit(edit);
  await expect(edit.getByRole("alert")).toContainText(`Address: now ${receiver.url}/v2`);
  await finish(edit);
  const expected = { url: `${receiver.url}/v2`, points: ["chat.send", "gift.send"] };
  expect(await server.admin.getHook({ game: GAME })).toMatchObject(expected);
  await perform(kim, "Remove");
  expect((await server.admin.getHook({ game: GAME })).url).toBe("");
});

test("platforms are set up and checked, and pushes are tested and worded", async ({ kim, server, steam, webPush }) => {
  const { appId, key, apiUrl } = steam.settingsFor(GAME);
  await visit(kim, "Games", GAME, "Platforms and push");
  await perform(card(kim, "Steam"), "Set up", {
    "App id": `${appId}`,
    "Web API key": key,
    "Address for tests": apiUrl,
  });
  await expectVerdict(await attempt(kim, "Check the credentials"), "passed Steam");
  const contact = await attempt(card(kim, "Web Push"), "Set up", { Contact: "me", "Other push services": webPush.url });
  await expect(contact.getByRole("alert")).toContainText("“Contact”");
  await finish(contact, { Contact: "mailto:push@example.com" });
  await inspect(kim, "platforms");

  const ada = await guest(server, "Ada");
  const device = webPush.newDevice((await ada.pushes.settings()).webPushKey);
  await ada.service(PushService).registerToken({ token: { case: "webPush", value: device.registration.webPush } });
  await expectVerdict(await attempt(kim, "Send a test push", { Player: ada.id }), "The push was sent.");
  expect(device.pushes).toHaveLength(1);
  await perform(card(kim, "Steam"), "Turn off");
  expect((await server.admin.getPlatform({ game: GAME })).settings.steam).toBeUndefined();

  await follow(kim, "Push texts");
  const text = await begin(kim, "New text", { Kind: "gift", Language: "de", Body: "Ein Geschenk von {sender}" });
  await server.admin.putPushTexts({ game: GAME, texts: [{ kind: "gift", language: "fr", body: "Un cadeau" }] });
  await submit(text);
  await expect(text.getByRole("alert")).toContainText("Un cadeau");
  await finish(text);
  await perform(row(kim, "Geschenk"), "Edit", { Title: "Hallo" });
  await inspect(kim, "push-texts");
  await perform(row(kim, "Un cadeau"), "Remove");
  expect((await server.admin.getPushTexts({ game: GAME })).texts).toMatchObject([{ language: "de", title: "Hallo" }]);
});

test("the other services' forms save what the server needs", async ({ kim, server, receiver }) => {
  const pem = ({ privateKey }) => privateKey.export({ type: "pkcs8", format: "pem" });
  const appleKey = pem(generateKeyPairSync("ec", { namedCurve: "P-256" }));
  const googleKey = pem(generateKeyPairSync("rsa", { modulusLength: 2048 }));
  const account = {
    type: "service_account",
    project_id: "comet",
    client_email: "push@example.com",
    private_key: googleKey,
  };
  const local = { "Address for tests": receiver.url };
  const apple = { "Team id": "ABCDE12345", "Key id": "FGHIJ67890", "Text of the .p8 file": appleKey, ...local };
  const forms = {
    "Game Center": { "Bundle ids": "com.example.comet" },
    "Play Games": { "Application id": "123456", "OAuth client id": "comet", "Client secret": "a-secret", ...local },
    "Sign in with Apple": { "Bundle ids and Services IDs": "com.example.comet", ...apple },
    APNs: { "Bundle id": "com.example.comet", ...apple },
    FCM: { "Service account's JSON": JSON.stringify(account), ...local },
  };
  await visit(kim, "Games", GAME, "Platforms and push");
  for (const [service, fields] of Object.entries(forms)) await perform(card(kim, service), "Set up", fields);
  expect((await server.admin.getPlatform({ game: GAME })).settings).toMatchObject({
    gameCenter: { bundleIds: ["com.example.comet"] },
    playGames: { applicationId: "123456" },
    apple: { teamId: "ABCDE12345" },
    apns: { topic: "com.example.comet" },
    fcm: { projectId: "comet" },
  });
});
