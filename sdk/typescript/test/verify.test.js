import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { test } from "node:test";
import { Code, verifyHook, verifyWebhook } from "guildhall";

const KEY = Buffer.from("a key that only these tests use");
const SECRET = `whsec_${KEY.toString("base64")}`;
const BODY = JSON.stringify({ point: "chat.send", playerId: "ada", text: "olá 🎲", fromANewerServer: true });
const REFUSED = { code: Code.Unauthenticated };

function sign(body, { key = KEY, timestamp = Math.floor(Date.now() / 1000) } = {}) {
  const signature = createHmac("sha256", key).update(`id-1.${timestamp}.${body}`).digest("base64");
  return { "webhook-id": "id-1", "webhook-timestamp": String(timestamp), "webhook-signature": `v1,${signature}` };
}

test("a hook's body may be text or bytes, and its headers may have any form", async () => {
  const plain = sign(BODY);
  const shouted = Object.fromEntries(Object.entries(plain).map(([name, value]) => [name.toUpperCase(), [value]]));
  for (const body of [BODY, Buffer.from(BODY), new TextEncoder().encode(BODY).buffer]) {
    for (const headers of [plain, shouted, new Headers(plain)]) {
      const { point, playerId, text, roomId } = await verifyHook(SECRET, body, headers);
      assert.deepEqual([point, playerId, text, roomId], ["chat.send", "ada", "olá 🎲", ""]);
    }
  }
});

test("one right signature among several is enough", async () => {
  const headers = sign(BODY);
  const right = headers["webhook-signature"];
  const wrong = `v1,!!! v1, ${sign(BODY, { key: "another" })["webhook-signature"]} ${right.replace("v1,", "v2,")}`;
  await assert.rejects(verifyHook(SECRET, BODY, { ...headers, "webhook-signature": wrong }), REFUSED);
  await verifyHook(SECRET, BODY, { ...headers, "webhook-signature": `${wrong} ${right}` });
});

test("a request that was changed, or lacks a header, is refused", async () => {
  const headers = sign(BODY);
  await assert.rejects(verifyHook(SECRET, `${BODY} `, headers), REFUSED);
  await assert.rejects(verifyWebhook(SECRET, `${BODY} `, headers), REFUSED);
  for (const [name, value] of Object.entries(headers)) {
    await assert.rejects(verifyHook(SECRET, BODY, { ...headers, [name]: `0${value}` }), REFUSED);
    await assert.rejects(verifyHook(SECRET, BODY, { ...headers, [name]: undefined }), REFUSED);
  }
});

test("a request's time may be up to five minutes from now", async (t) => {
  const now = 1_800_000_000;
  t.mock.method(Date, "now", () => now * 1000);
  for (const timestamp of [now - 300, now + 300]) await verifyHook(SECRET, BODY, sign(BODY, { timestamp }));
  for (const timestamp of [now - 301, now + 301, "soon"]) {
    await assert.rejects(verifyHook(SECRET, BODY, sign(BODY, { timestamp })), REFUSED);
  }
});

test("a malformed secret or a parsed body is the caller's mistake", async () => {
  for (const secret of [undefined, "", "whsec_", "whsec_!!!"]) {
    await assert.rejects(verifyHook(secret, BODY, sign(BODY)), TypeError);
  }
  await assert.rejects(verifyHook(SECRET, JSON.parse(BODY), sign(BODY)), TypeError);
});

test("a webhook gives a list, for one event and for a batch", async () => {
  const event = (id) => ({ id, type: "player.banned", time: "7" });
  const read = async (json) => {
    const body = JSON.stringify(json);
    const events = await verifyWebhook(SECRET, body, sign(body));
    return events.map(({ id, time }) => ({ id, time }));
  };
  assert.deepEqual(await read(event("a")), [{ id: "a", time: 7n }]);
  assert.deepEqual(await read({ events: [event("a"), event("b")] }), [
    { id: "a", time: 7n },
    { id: "b", time: 7n },
  ]);
});
