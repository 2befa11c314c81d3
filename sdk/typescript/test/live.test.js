import assert from "node:assert/strict";
import { test } from "node:test";
import { Code, Endpoint, randomId, reasonOf } from "guildhall";
import { InboxService } from "guildhall/proto";
import WebSocket from "ws";
import { startServer } from "./server.js";

const OPTIONS = { timeout: 90_000 };

/** Ada and Bob are friends. Her stream's events and her calls can be watched and spoilt. */
async function scene(t, ...flags) {
  const server = await startServer(...flags);
  const { serverKey } = await server.admin.createGame({ id: "arena" });
  const wire = { events: [], sockets: [], fetch, isCut: false };
  const openSocket = (url, protocol) => {
    if (wire.isCut) throw new Error("cut");
    wire.sockets.push(new WebSocket(url, protocol));
    return wire.sockets.at(-1).on("message", (frame) => wire.events.push(...JSON.parse(frame).events));
  };
  const [plain, watched] = [{}, { openSocket, fetch: (...call) => wire.fetch(...call) }].map(
    (options) => new Endpoint(server.url, options),
  );
  const [ada, bob] = [await watched.signInGuest("arena", randomId()), await plain.signInGuest("arena", randomId())];
  await ada.requestFriend(bob.id);
  await bob.acceptFriend(ada.id);
  const live = ada.connect();
  t.after(() => {
    live.close();
    return server.stop();
  });
  const becomes = (state) => live.status.until((status) => status.state === state && status);
  await becomes("ready");
  return { server, game: plain.gameServer(serverKey), endpoint: plain, wire, ada, bob, live, becomes };
}

test("the views agree with the server's own answers", OPTIONS, async (t) => {
  const { server, game, ada, bob, live } = await scene(t);
  await bob.updateProfile({ displayName: "Bob" });
  await bob.setPresence({ build: "mage", constructor: "kept" });
  const team = await bob.createTeam({ capacity: 2, name: "Owls", openToFriends: true });
  await team.invite(ada.id);
  await game.notify(ada.id, "Welcome");
  await ada.markNotificationsRead([(await live.inbox.until((inbox) => inbox.length === 2 && inbox))[0].id]);
  await live.inbox.until((inbox) => inbox[0].read);
  assert.deepEqual(live.inbox.get(), (await ada.service(InboxService).list({})).notifications);
  const [friend] = await live.friends.until((friends) => friends[0]?.openTeams.length && friends);
  assert.deepEqual([friend.displayName, { ...friend.presence.arena }], ["Bob", { build: "mage", constructor: "kept" }]);

  await ada.joinTeam(team.id);
  await team.setValues({ map: "dunes" });
  await team.setReady();
  const first = await team.room().send("one");
  await ada.room(team.id).markRead(first);
  await team.room().delete(await team.room().send("two"));
  await team.room().edit(await team.room().send("three", { replyTo: first }), { text: "3" });
  await ada.room(team.id).react(first, ":wave:");
  const room = await live.room(team.id).until((room) => room?.messages[0]?.reactions.length && room);
  assert.deepEqual(room.messages.toReversed(), await ada.room(team.id).before());
  assert.deepEqual(
    [room.name, room.unread],
    (await ada.rooms()).flatMap(({ name, unread }) => [name, unread]),
  );
  const shown = live.team(team.id).get();
  assert.deepEqual({ ...shown, values: { ...shown.values } }, await team.get());

  await team.room().setTyping();
  await live.room(team.id).until((room) => room.typing.includes(bob.id));
  await live.room(team.id).until((room) => room.typing.length === 0);
  await ada.block(bob.id);
  await live.room(team.id).until((room) => room.messages.length === 0 && room.unread === 0);

  await ada.updateSettings({ invisible: true });
  await ada.setPresence({ build: "rogue" });
  await live.person(ada.id).until((me) => me.presence.arena?.build === "rogue");

  await server.admin.createGame({ id: "farm" });
  const campaign = { game: "arena", advertisedGame: "farm", endsAt: BigInt(Date.now() + 3_600_000) * 1000n };
  await server.admin.putCampaign({ ...campaign, id: "farmers", audience: { hasPlayed: ["farm"] } });
  await server.admin.putCampaign({ ...campaign, id: "newcomers", audience: { neverPlayed: ["farm"] } });
  assert.deepEqual(
    (await live.promotions.until((all) => all.length && all)).map(({ id }) => id),
    ["newcomers"],
  );
  await ada.dismissPromotion("newcomers");
  await live.promotions.until((all) => all.length === 0);
});

test("a reconnection is sent only the topics that changed", OPTIONS, async (t) => {
  const { game, wire, ada, bob, live, becomes } = await scene(t);
  const [same, changed, lost] = ["same", "changed", "lost"].map((name) => `custom/arena/${name}`);
  for (const topic of [same, changed, lost]) {
    await game.publish([
      { topic, type: "t", key: "🎲", value: "old" },
      { topic, type: "t", key: "gone", value: null },
    ]);
    await game.link(ada.id, topic);
    await live.topic(topic).until((values) => values?.length);
  }
  const before = live.topic(same).get();
  wire.isCut = true;
  wire.sockets[0].terminate();
  await becomes("disconnected");
  await game.publish([{ topic: changed, type: "t", key: "🎲", value: "new" }]);
  await game.unlink(ada.id, lost);
  [wire.events, wire.isCut] = [[], false];
  await becomes("ready");

  const unchanged = wire.events.flatMap((event) => event.unchanged?.topic ?? []);
  assert.deepEqual(unchanged.sort(), [same, "game/arena", `player/${bob.id}`]);
  assert.equal(live.topic(same).get(), before);
  assert.deepEqual([live.topic(changed).get()[0].value, live.topic(lost).get()], ["new", undefined]);
});

test("lost replies and a restart neither repeat nor reorder messages", OPTIONS, async (t) => {
  const { server, wire, ada, bob, live } = await scene(t);
  const room = await ada.openDirect(bob.id);
  let calls = 0;
  wire.fetch = async (...call) => {
    const reply = await fetch(...call);
    if (calls++ % 2 === 0) throw new TypeError("the reply was lost");
    return reply;
  };
  const texts = ["one", "two", "three", "four"];
  const sends = texts.map((text) => room.send(text));
  await sends[0];
  await server.kill();
  await server.run();
  await Promise.all(sends);
  const { messages } = await live.room(room.id).until((room) => room?.messages.at(-1)?.text === "four" && room);
  assert.deepEqual(
    messages.map(({ text }) => text),
    texts,
  );
});

test("a device with the wrong date stamps by the server's clock", OPTIONS, async (t) => {
  const { ada, live } = await scene(t);
  const now = Date.now;
  for (const days of [365, -365]) {
    t.mock.method(Date, "now", () => now() + days * 86_400_000);
    await ada.setPresence({ days: String(days) });
    await live.person(ada.id).until((me) => me.presence.arena?.days === String(days));
  }
  assert.equal((await ada.read(`player/${ada.id}`)).at(-1).value, "-365");
});

test("one stream outlives its tokens, whose newest resumes the sign-in", OPTIONS, async (t) => {
  const { endpoint, wire, ada, live } = await scene(t, "--token-lifetime", "5s");
  const saved = [];
  await new Promise((done) => ada.onRefreshToken((token) => saved.push(token) === 4 && done()));
  assert.deepEqual([wire.sockets.length, live.status.get().state], [1, "ready"]);
  live.close();
  assert.equal((await endpoint.resume(saved.at(-1))).id, ada.id);
});

test("a stream rides out revoked keys, and ends for good at a ban", OPTIONS, async (t) => {
  const { server, wire, ada, live, becomes } = await scene(t);
  await server.admin.rotateSigningKey({ revokeAll: true });
  wire.sockets[0].terminate();
  await becomes("disconnected");
  await becomes("ready");
  await server.admin.ban({ playerId: ada.id, reason: "cheating" });
  const { error } = await becomes("ended");
  assert.deepEqual([error.code, reasonOf(error)], [Code.PermissionDenied, "banned"]);
  await assert.rejects(
    live.friends.until(() => false),
    /cheating/,
  );
  await assert.rejects(ada.setPresence({ a: "b" }), (error) => reasonOf(error) === "banned");
});

test("a server that is not there is named", OPTIONS, async () => {
  const server = await startServer();
  await server.stop();
  const call = new Endpoint(server.url, { patienceMs: 0 }).signInGuest("arena", randomId());
  await assert.rejects(call, { code: Code.Unavailable, rawMessage: `cannot reach ${server.url}` });
});

test("a caller's own mistake is not retried, and its time limit covers the retries", OPTIONS, async (t) => {
  const { wire, ada } = await scene(t);
  wire.fetch = () => Promise.reject(new TypeError("no network"));
  await assert.rejects(ada.setPresence({ level: 5 }), { code: Code.InvalidArgument });
  await assert.rejects(ada.service(InboxService).list({}, { timeoutMs: 50 }), { code: Code.DeadlineExceeded });
});

test("a gift arrives in the inbox, and goes when the game's server claims it", OPTIONS, async (t) => {
  const { game, ada, bob, live } = await scene(t);
  const giftId = await bob.sendGift(ada.id, "life");
  await assert.rejects(bob.sendGift(ada.id, "life"), { code: Code.AlreadyExists });
  await live.inbox.until((inbox) => inbox[0]?.id === `gift/${giftId}`);
  assert.deepEqual(await ada.gifts(), [await game.claimGift(giftId, ada.id, "grant")]);
  await live.inbox.until((inbox) => inbox.length === 0);
});
