import assert from "node:assert/strict";
import { test } from "node:test";
import { Endpoint, randomId } from "guildhall";
import WebSocket from "ws";
import { startServer } from "./server.js";

const OPTIONS = { timeout: 180_000 };

/** Starts a game. `connect` signs a new player in with a window, and counts the bytes of their first connect. */
async function scene(t) {
  const server = await startServer();
  t.after(() => server.stop());
  const { serverKey } = await server.admin.createGame({ id: "arena" });
  const connect = async (messageWindow) => {
    let bytes = 0;
    const openSocket = (url, protocol) =>
      new WebSocket(url, protocol).on("message", (frame) => (bytes += frame.length));
    const player = await new Endpoint(server.url, { messageWindow, openSocket }).signInGuest("arena", randomId());
    const live = player.connect();
    t.after(() => live.close());
    await live.status.until(({ state }) => state === "ready");
    return { player, live, bytes };
  };
  return { game: new Endpoint(server.url).gameServer(serverKey), connect };
}

/** Sends short messages, and returns their ids in order. */
function fill(room, count) {
  return Promise.all(Array.from({ length: count }, (_, number) => room.send(`message ${number}`)));
}

/** Returns the ids of a room's messages as a game would collect them: those in the view, and then the earlier pages. */
async function scrollBack({ player, live }, roomId) {
  const ids = live
    .room(roomId)
    .get()
    .messages.map(({ id }) => id);
  for (;;) {
    const page = await player.room(roomId).before(ids[0]);
    if (page.length === 0) return ids;
    ids.unshift(...page.map(({ id }) => id).reverse());
  }
}

test("a small window keeps a first connect to twelve busy rooms under 100 KB", OPTIONS, async (t) => {
  const { game, connect } = await scene(t);
  const keys = Array.from({ length: 12 }, (_, number) => `room${number}`);
  const rooms = await Promise.all(keys.map((key) => game.putRoom(key, key, { open: true })));
  const ids = await Promise.all(rooms.map((room) => fill(room, 200)));

  const small = await connect(20);
  const usual = await connect();
  t.diagnostic(`a first connect took ${small.bytes} bytes, and ${usual.bytes} with the default window`);
  assert.ok(small.bytes < 100_000);
  const lengths = ({ live }) => live.rooms.get().map(({ messages }) => messages.length);
  assert.deepEqual([lengths(small), lengths(usual)], [Array(12).fill(20), Array(12).fill(200)]);
  assert.deepEqual(await scrollBack(small, rooms[0].id), ids[0]);
});

test("a change to a message before the window leaves no gap", OPTIONS, async (t) => {
  const { game, connect } = await scene(t);
  const room = await game.putRoom("lobby", "Lobby", { open: true });
  const ids = await fill(room, 30);
  const reader = await connect(10);
  await room.edit(ids[3], { text: "edited" });
  ids.push(await room.send("last"));
  const { messages } = await reader.live.room(room.id).until((room) => room.messages.at(-1).text === "last" && room);
  assert.equal(messages.length, 11);
  assert.deepEqual(await scrollBack(reader, room.id), ids);
});

test("a message whose reactions fill the window is still found by scrolling back", OPTIONS, async (t) => {
  const { game, connect } = await scene(t);
  const room = await game.putRoom("lobby", "Lobby", { open: true });
  const ids = await fill(room, 5);
  const { player } = await connect();
  for (const emoji of ["a", "b", "c"]) await player.room(room.id).react(ids.at(-1), emoji);
  assert.deepEqual(await scrollBack(await connect(3), room.id), ids);
});

test("a window must be a whole number that is not negative", () => {
  for (const messageWindow of [-1, 2.5, NaN, "20"]) {
    assert.throws(() => new Endpoint("http://localhost", { messageWindow }), /messageWindow must be/);
  }
});
