// A moderation hook. It denies links in chat, rewrites shouting to lower case, and denies names that pose as staff.
//
// 1. In a clone of Guildhall, build the SDK:
//      npm ci && npm run build -w guildhall
// 2. Call AdminService/PutHook with this request. The reply has the hook's secret.
//      {"game": "arena", "url": "http://127.0.0.1:8080", "points": ["chat.send", "chat.edit", "profile.name"]}
// 3. Start the hook:
//      HOOK_SECRET=whsec_... node examples/moderation-hook/hook.js

import { createServer } from "node:http";
import { verifyHook } from "guildhall";

const { HOOK_SECRET, HOST = "127.0.0.1", PORT = "8080" } = process.env;
if (!HOOK_SECRET) throw new Error("Set HOOK_SECRET to the secret that PutHook has returned.");

/** Guildhall's requests are much smaller than this. */
const BODY_BYTES_MAX = 100_000;
/** A text with fewer capitals, such as "GG" or "LOL", is not shouting. */
const SHOUTING_CAPITALS_MIN = 6;
const LINK = /https?:\/\/|\bwww\./i;
/** The word must not touch another letter, so that "Badminton" is allowed. */
const STAFF_WORD = /(?<!\p{L})(admin|administrator|moderator|staff|support)(?!\p{L})/iu;

/** Returns the answer to a hook's request. */
function decide({ point, text }) {
  if (point === "chat.send" || point === "chat.edit") {
    if (LINK.test(text)) return { allow: false, message: "Links are not allowed in chat." };
    if (isShouting(text)) return { allow: true, text: text.toLowerCase() };
  }
  if (point === "profile.name" && STAFF_WORD.test(text)) {
    return { allow: false, message: "This name could be mistaken for a member of staff." };
  }
  return { allow: true };
}

function isShouting(text) {
  const capitals = text.match(/\p{Lu}/gu) ?? [];
  const hasSmallLetters = /\p{Ll}/u.test(text);
  return capitals.length >= SHOUTING_CAPITALS_MIN && !hasSmallLetters;
}

/** Returns the body's bytes as they arrived, because the signature covers exactly those. */
async function readBody(request) {
  const chunks = [];
  let size = 0;
  for await (const chunk of request) {
    size += chunk.length;
    if (size > BODY_BYTES_MAX) throw new Error("the body is too large");
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

const server = createServer(async (request, response) => {
  let hookRequest;
  try {
    const body = await readBody(request);
    hookRequest = await verifyHook(HOOK_SECRET, body, request.headers);
  } catch (error) {
    console.error(`A request was refused: ${error.message}`);
    response.writeHead(401).end();
    return;
  }
  const answer = decide(hookRequest);
  response.writeHead(200, { "content-type": "application/json" });
  response.end(JSON.stringify(answer));
});

server.listen(Number(PORT), HOST, () => console.log(`The hook listens on http://${HOST}:${PORT}`));
