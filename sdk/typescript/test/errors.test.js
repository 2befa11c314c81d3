import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Code, fieldsOf, GuildhallError, reasonOf } from "guildhall";
import { fromEvent } from "../dist/errors.js";
import { Stream } from "../dist/stream.js";
import { ROOT } from "./server.js";

test("the SDK names every reason that the server has", () => {
  const namesIn = (path, pattern) => {
    const source = readFileSync(`${ROOT}/${path}`, "utf8");
    return [...source.matchAll(pattern)].map((match) => match[1]).sort();
  };
  const known = namesIn("sdk/typescript/src/reasons.ts", /^ +\| "(\w+)"$/gm);
  assert.ok(known.includes("denied"));
  assert.deepEqual(known, namesIn("crates/model/src/reason.rs", /^ +\w+ = "(\w+)",$/gm));
});

test("an error has the same fields over HTTP and on the stream", () => {
  const fields = { message: "não & 1+1=2" };
  const overHttp = new GuildhallError("no", Code.PermissionDenied, {
    "Guildhall-Reason": "denied",
    "Guildhall-Fields": "message=n%C3%A3o+%26+1%2B1%3D2",
  });
  const onStream = fromEvent({ code: "permission_denied", message: "no", reason: "denied", fields });
  for (const error of [overHttp, onStream]) assert.deepEqual([reasonOf(error), fieldsOf(error)], ["denied", fields]);
  for (const error of [new GuildhallError("no"), new Error("no"), undefined]) assert.deepEqual(fieldsOf(error), {});
});

test("a refused refresh ends the stream, although the error has a reason", async () => {
  const refusal = new GuildhallError("no", Code.Unauthenticated, { "Guildhall-Reason": "bad_credentials" });
  const session = { bearer: () => Promise.reject(refusal) };
  const stream = new Stream(session, {}, { disconnected: () => assert.fail("it tried to connect again") });
  assert.equal(await stream.run(), refusal);
});
