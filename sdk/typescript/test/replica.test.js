import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fromJson } from "@bufbuild/protobuf";
import { digest } from "../dist/cells.js";
import { Clock } from "../dist/clock.js";
import { CellSchema, EventSchema } from "../dist/proto.js";
import { Replica } from "../dist/replica.js";
import { Source } from "../dist/view.js";
import { ROOT } from "./server.js";

const topic = "custom/arena/x";
const vectors = (name) => JSON.parse(readFileSync(`${ROOT}/proto/${name}-vectors.json`, "utf8"));
const cell = (key, value, more) => ({ type: "t", key, value, timestamp: "5", ...more });

function apply(replica, ...events) {
  for (const event of events) replica.apply(fromJson(EventSchema, event));
  return replica.changes.splice(0).map(({ key, value }) => `${key}=${value ?? "-"}`);
}

for (const { name, versions, winner } of vectors("merge")) {
  test(`merging: ${name}`, () => {
    for (const cells of [versions, versions.toReversed()]) {
      const replica = new Replica();
      apply(replica, { sync: { topic } }, { update: { topic, cells } });
      assert.deepEqual([...replica.topic(topic).cells.values()], [fromJson(CellSchema, versions[winner])]);
    }
  });
}

for (const vector of vectors("digest")) {
  test(`digests: ${vector.name}`, () => {
    const cells = vector.cells.map((cell) => fromJson(CellSchema, cell));
    assert.equal(Buffer.from(digest(vector.topic, cells)).toString("hex"), vector.digest);
  });
}

test("a snapshot replaces once it is whole, and only differences show", () => {
  const replica = new Replica();
  apply(replica, { sync: { topic, cells: [cell("gone", "1"), cell("same", "1")] } });
  assert.deepEqual(apply(replica, { sync: { topic, cells: [cell("cut off", "1")], more: true } }), []);
  replica.disconnect();
  assert.deepEqual(apply(replica, { sync: { topic, cells: [cell("new", "2")], more: true } }), []);
  assert.deepEqual(apply(replica, { sync: { topic, cells: [cell("same", "1")] } }), ["new=2", "gone=-"]);
});

test("ready forgets what was neither sent nor called unchanged", () => {
  const replica = new Replica();
  apply(replica, ...["kept", "lost"].map((name) => ({ sync: { topic: name, cells: [cell(name, "1")] } })));
  replica.disconnect();
  assert.deepEqual(apply(replica, { unchanged: { topic: "kept" } }, { ready: {} }), ["lost=-"]);
  assert.equal(replica.digests().length, 8);
});

test("a value expires once, and then counts as a marker until it is forgotten", () => {
  const replica = new Replica();
  apply(replica, { sync: { topic, cells: [cell("a", "1", { expiresAt: "100" })] } });
  replica.advance(99n);
  assert.equal(replica.topic(topic).live().length, 1);
  [100n, 101n].forEach((now) => replica.advance(now));
  assert.deepEqual(apply(replica, { update: { topic, cells: [cell("a", "older", { timestamp: "4" })] } }), ["a=-"]);
  assert.deepEqual([replica.topic(topic).live(), replica.nextExpiry], [[], undefined]);
  replica.advance(72n * 3_600_000_000n);
  assert.equal(replica.topic(topic).cells.size, 0);
});

test("a chat's copy stays bounded, and has no gap before its oldest message", () => {
  const [replica, topic] = [new Replica(), "chat/x"];
  const message = (number) => ({ type: String(number).padStart(16, "0"), key: "message", timestamp: "1" });
  apply(replica, { sync: { topic } });
  for (let number = 0; number < 5000; number++) apply(replica, { update: { topic, cells: [message(number)] } });
  apply(replica, { update: { topic, cells: [message(7)] } });
  const held = replica
    .topic(topic)
    .live()
    .map((cell) => Number(cell.type));
  assert.ok(held.length <= 2000);
  assert.equal(held[0], 5000 - held.length);
});

test("a view keeps its value and stays quiet until something in it changes", async () => {
  const [source, told] = [new Source(), []];
  let number = 1;
  const view = source.view(() => ({ number }));
  const [first, stop] = [view.get(), view.subscribe((value) => told.push(value.number))];
  source.changed();
  assert.equal(view.get(), first);
  number = 2;
  source.changed();
  stop();
  number = 3;
  const never = view.until((value) => value.number === 4);
  await assert.rejects(
    view.until((value) => value.no.such),
    TypeError,
  );
  source.changed(new Error("ended"));
  assert.deepEqual(told, [1, 2]);
  await assert.rejects(never, /ended/);
});

const HOUR = 3_600_000_000n;

test("a digest leaves out what has expired, as the server's does", () => {
  const [held, sent] = [new Replica(), new Replica()];
  apply(held, { sync: { topic, cells: [cell("brief", "1", { expiresAt: "10" }), cell("lasting", "1")] } });
  apply(sent, { sync: { topic, cells: [cell("lasting", "1")] } });
  assert.notDeepEqual(held.digests(), sent.digests());
  held.advance(10n);
  assert.deepEqual(held.digests(), sent.digests());
});

test("a cell that a wrong clock took to have expired comes back", () => {
  const replica = new Replica();
  apply(replica, { sync: { topic, cells: [cell("k", "1", { expiresAt: String(2n * HOUR) })] } });
  const changesAt = (now) => (replica.advance(now), apply(replica));
  assert.deepEqual([9n * HOUR, 9n * HOUR - 1n, HOUR, 2n * HOUR].map(changesAt), [["k=-"], [], ["k=1"], ["k=-"]]);
});

test("stamps go back only if the server would refuse them", () => {
  const clock = new Clock();
  clock.correct(9n * HOUR);
  const first = clock.stamp();
  clock.correct(9n * HOUR - 60_000_000n);
  assert.ok(clock.stamp() > first);
  clock.correct(HOUR);
  assert.ok(clock.stamp() < 2n * HOUR);
});
