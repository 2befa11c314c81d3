import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { test } from "node:test";
import { Code, Endpoint, randomId, reasonOf } from "guildhall";
import { InboxService } from "guildhall/proto";
import WebSocket from "ws";
import { startServer } from "./server.js";

const OPTIONS = { timeout: 90_000 };

/** A `Wire` stands between the SDK and the server. It records the traffic, and lets a test change it. */
class Wire extends EventEmitter {
  /** Holds the calls that were sent on the stream, each as its method and its request. */
  onStream = [];
  /** Holds the calls that were sent over HTTP, in the same form. */
  overHttp = [];
  /** Holds the events that the server has sent. */
  events = [];
  editFrame = (frame) => frame;
  /** Returns the events that the SDK gets. If it returns nothing, the whole frame is lost. */
  editEvents = (events) => events;

  fetch = (url, request) => {
    this.overHttp.push([url.split("guildhall.v1.")[1], Buffer.from(request.body).toString()]);
    return fetch(url, request);
  };

  openSocket = (url, protocol) => {
    const socket = new WebSocket(url, protocol);
    const toSdk = new EventEmitter();
    this.cut = () => socket.terminate();
    this.deliver = (events) => toSdk.emit("message", { data: JSON.stringify({ events }) });
    for (const type of ["open", "close", "error"]) socket.on(type, () => toSdk.emit(type));
    socket.on("message", (data) => {
      const { events = [] } = JSON.parse(data);
      this.events.push(...events);
      const edited = this.editEvents(events);
      if (edited) toSdk.emit("message", { data: JSON.stringify({ events: edited }) });
      if (events.some((event) => event.reply)) this.emit("reply");
    });
    return {
      send: (text) => {
        const frame = this.editFrame(JSON.parse(text));
        if (frame.call) this.onStream.push([frame.call.method, frame.call.json]);
        socket.send(JSON.stringify(frame));
      },
      close: () => socket.close(),
      addEventListener: (type, listener) => toSdk.on(type, listener),
    };
  };

  /** Loses every frame from the server, and waits until one of them has a reply. */
  async loseReply() {
    this.editEvents = () => undefined;
    await once(this, "reply");
  }

  /** Returns how many calls went on the stream and how many over HTTP, and starts to count again. */
  takeCounts() {
    return { onStream: this.onStream.splice(0).length, overHttp: this.overHttp.splice(0).length };
  }
}

/** Ada leads a group and is connected through a `Wire`. Her calls have no patience, so no retry hides a failure. */
async function scene(t, { wire = new Wire(), ...options } = {}) {
  const server = await startServer();
  t.after(() => server.stop());
  await server.admin.createGame({ id: "arena" });
  const { fetch, openSocket } = wire;
  const endpoint = new Endpoint(server.url, { fetch, openSocket, callsOnStream: true, patienceMs: 0, ...options });
  const ada = await endpoint.signInGuest("arena", randomId());
  const room = await ada.createGroup("Owls");
  const live = ada.connect();
  t.after(() => live.close());
  const becomes = (state) => live.status.until((status) => status.state === state && status);
  await becomes("ready");
  wire.takeCounts();
  return { server, wire, ada, room, live, becomes };
}

const failureOf = (call) =>
  call.then(
    () => assert.fail("the call succeeded"),
    (error) => error,
  );
const textsIn = async (room) => (await room.before()).map(({ text }) => text);

test(
  "a connected player makes no HTTP request, even with more calls than the server runs at once",
  OPTIONS,
  async (t) => {
    const { wire, ada, live } = await scene(t, { fetch: undefined, callsOnStream: undefined });
    const globalFetch = t.mock.method(globalThis, "fetch");
    const names = Array.from({ length: 100 }, (_, number) => `key${number}`);
    await Promise.all(names.map((name) => ada.setPresence({ [name]: "set" })));
    await live.person(ada.id).until((me) => Object.keys(me.presence.arena ?? {}).length === names.length);
    assert.deepEqual([wire.onStream.length, globalFetch.mock.callCount()], [names.length, 0]);
  },
);

test("a program's own fetch still sees every call, unless the program asks for the stream", OPTIONS, async (t) => {
  const { wire, ada } = await scene(t, { callsOnStream: undefined });
  await ada.account();
  assert.deepEqual(wire.takeCounts(), { onStream: 0, overHttp: 1 });
});

test("a call with headers of its own goes over HTTP", OPTIONS, async (t) => {
  const { wire, ada } = await scene(t);
  await ada.service(InboxService).list({}, { headers: { "x-request-id": "mine" } });
  assert.deepEqual(wire.takeCounts(), { onStream: 0, overHttp: 1 });
});

test("an error is the same as over HTTP, and does not end the stream", OPTIONS, async (t) => {
  const { server, wire, ada, room, live } = await scene(t);
  await server.admin.mute({ playerId: ada.id, reason: "spam" });
  // A call trusts a cached account for a moment.
  while (await room.send("spam").catch(() => false));
  const troll = await new Endpoint(server.url).signInGuest("arena", randomId());
  while (
    await ada.report(troll.id, "rude").then(
      () => true,
      () => false,
    )
  );
  const fail = async () => {
    const calls = [room.send("spam"), ada.findByHandle("nobody"), ada.report(troll.id, "rude")];
    const errors = await Promise.all(calls.map(failureOf));
    return errors.map(({ code, rawMessage, metadata }) => ({
      code,
      // The time to wait shrinks between the two rounds.
      message: rawMessage.replace(/\d+/g, "N"),
      reason: metadata.get("guildhall-reason"),
      mustWait: metadata.has("retry-after") && metadata.get("retry-after") > 0,
    }));
  };

  wire.takeCounts();
  const onStream = await fail();
  assert.deepEqual([wire.takeCounts(), live.status.get().state], [{ onStream: 3, overHttp: 0 }, "ready"]);
  assert.deepEqual([onStream[0].reason, onStream[1].code, onStream[2].mustWait], ["muted", Code.NotFound, true]);
  live.close();
  assert.deepEqual(await fail(), onStream);
  assert.deepEqual(wire.takeCounts(), { onStream: 0, overHttp: 3 });
});

test("a temporary error on the stream is retried over HTTP with the same request", OPTIONS, async (t) => {
  const { wire, ada } = await scene(t, { patienceMs: 30_000 });
  wire.editEvents = (events) =>
    events.map((event) => (event.reply ? { reply: { id: event.reply.id, error: { code: "unavailable" } } } : event));
  await ada.setPresence({ build: "mage" });
  assert.deepEqual(wire.overHttp, wire.onStream);
  assert.deepEqual(wire.takeCounts(), { onStream: 1, overHttp: 1 });
});

test("a refused token is refreshed, and the call is made once more over HTTP", OPTIONS, async (t) => {
  const { wire, ada } = await scene(t);
  wire.editEvents = (events) =>
    events.map((event) =>
      event.reply ? { reply: { id: event.reply.id, error: { code: "unauthenticated" } } } : event,
    );
  await ada.account();
  assert.deepEqual(
    wire.overHttp.map(([method]) => method),
    ["AccountService/Refresh", "AccountService/Get"],
  );
});

test("a reply that is larger than a frame is joined from its parts", OPTIONS, async (t) => {
  const { wire, room } = await scene(t);
  const texts = Array.from({ length: 30 }, (_, number) => `${number} ${'🎲"é'.repeat(500)}`);
  await Promise.all(texts.map((text) => room.send(text)));
  // Two replies are under way at once, and another event comes after each part.
  wire.editEvents = (events) => events.flatMap((event) => [event, { drop: { topic: "custom/arena/other" } }]);
  assert.deepEqual(await Promise.all([textsIn(room), textsIn(room)]), [texts.toReversed(), texts.toReversed()]);
  assert.ok(wire.events.filter((event) => event.reply?.more).length >= 6);
  assert.deepEqual(wire.overHttp, []);
});

test("a request goes over HTTP if its frame would be larger than 60,000 bytes", OPTIONS, async (t) => {
  const { wire, ada, live } = await scene(t);
  let frameBytes;
  wire.editFrame = (frame) => ((frameBytes = Buffer.byteLength(JSON.stringify(frame))), frame);
  // A quotation mark takes four bytes in a frame, and this letter takes two.
  const find = (padding) => failureOf(ada.findByHandle('"é'.repeat(9000) + "x".repeat(padding)));
  const { code } = await find(0);
  const room = 60_000 - frameBytes;
  assert.equal((await find(room)).code, code);
  assert.deepEqual([wire.takeCounts(), frameBytes], [{ onStream: 2, overHttp: 0 }, 60_000]);
  assert.equal((await find(room + 1)).code, code);
  assert.deepEqual(wire.takeCounts(), { onStream: 0, overHttp: 1 });

  const values = Object.fromEntries(Array.from({ length: 40 }, (_, number) => [`key${number}`, '"'.repeat(500)]));
  await ada.setPresence(values);
  await live.person(ada.id).until((me) => me.presence.arena?.key39 === values.key39);
  assert.deepEqual(wire.takeCounts(), { onStream: 0, overHttp: 1 });
});

for (const [ending, end] of [
  ["the socket is cut", ({ wire }) => wire.cut()],
  ["the live view is closed", ({ live }) => live.close()],
]) {
  test(`a message is stored once if ${ending} before its reply`, OPTIONS, async (t) => {
    const { wire, room, live } = await scene(t);
    const sent = room.send("once");
    await wire.loseReply();
    end({ wire, live });
    wire.editEvents = (events) => events;
    const id = await sent;
    assert.deepEqual(wire.overHttp, wire.onStream);
    assert.deepEqual(
      (await room.before()).map((message) => [message.id, message.text]),
      [[id, "once"]],
    );
  });
}

test("a call without a reply is retried over HTTP, and the stream rests until a frame arrives", OPTIONS, async (t) => {
  const { wire, room } = await scene(t, { patienceMs: 30_000 });
  const deadline = new AbortController();
  t.mock.method(AbortSignal, "timeout", () => deadline.signal, { times: 1 });
  const sent = room.send("once");
  await wire.loseReply();
  deadline.abort(new DOMException("the time is up", "TimeoutError"));
  await sent;
  assert.deepEqual(await textsIn(room), ["once"]);
  assert.deepEqual(wire.takeCounts(), { onStream: 1, overHttp: 2 });

  wire.editEvents = (events) => events;
  wire.deliver([]);
  await room.before();
  assert.deepEqual(wire.takeCounts(), { onStream: 1, overHttp: 0 });
});

test("a caller's signal and time limit end a call on the stream", OPTIONS, async (t) => {
  const { wire, ada } = await scene(t, { patienceMs: 30_000 });
  const inbox = ada.service(InboxService);
  await assert.rejects(inbox.list({}, { signal: AbortSignal.abort() }), { code: Code.Canceled });
  assert.deepEqual(wire.takeCounts(), { onStream: 0, overHttp: 0 });

  const caller = new AbortController();
  const listed = inbox.list({}, { signal: caller.signal });
  await wire.loseReply();
  caller.abort();
  await assert.rejects(listed, { code: Code.Canceled });
  await assert.rejects(inbox.list({}, { timeoutMs: 50 }), { code: Code.DeadlineExceeded });
  assert.deepEqual(wire.takeCounts(), { onStream: 2, overHttp: 0 });
});

test("a stale stream takes no calls until it is ready again", OPTIONS, async (t) => {
  const { wire, ada } = await scene(t);
  wire.deliver([{ stale: {} }]);
  await ada.account();
  assert.deepEqual(wire.takeCounts(), { onStream: 0, overHttp: 1 });
  wire.deliver([{ ready: {} }]);
  await ada.account();
  assert.deepEqual(wire.takeCounts(), { onStream: 1, overHttp: 0 });
});

for (const method of ["signOut", "delete"]) {
  test(`${method} gets its reply before it ends its own stream`, OPTIONS, async (t) => {
    const { wire, ada, becomes } = await scene(t);
    await ada[method]();
    assert.deepEqual(wire.takeCounts(), { onStream: 1, overHttp: 0 });
    assert.equal(reasonOf((await becomes("ended")).error), "signed_out");
    assert.equal(wire.events.find((event) => event.reply).reply.error, undefined);
  });
}

for (const [server, editEvents] of [
  ["an older server, which sends no welcome,", (events) => events.filter((event) => !event.welcome)],
  [
    "a server that takes no calls on the stream",
    (events) => events.map((event) => (event.welcome ? { welcome: {} } : event)),
  ],
]) {
  test(`${server} gets every call over HTTP`, OPTIONS, async (t) => {
    const { wire, room, live } = await scene(t, { wire: Object.assign(new Wire(), { editEvents }) });
    await room.send("hello");
    await live.room(room.id).until((room) => room?.messages[0]?.text === "hello");
    assert.deepEqual(wire.takeCounts(), { onStream: 0, overHttp: 1 });
  });
}
