// Measures what a search for guilds costs a running server, at one size and at ten times that.
// The guilds stay in the store, so point it at a scratch server that runs with `--rate-limits off`.
import { randomUUID } from "node:crypto";
import { parseArgs } from "node:util";

const { values: options } = parseArgs({
  options: {
    url: { type: "string", default: "http://127.0.0.1:7700" },
    "admin-url": { type: "string", default: "http://127.0.0.1:7701" },
    guilds: { type: "string", default: "10000" },
  },
});
const adminKey = process.env.GUILDHALL_ADMIN_KEY;
const game = `guilds-${Date.now()}`;

const SEARCHES = 200;
const CHANGES = 20;
const IMPORT_BATCH = 100;
const LANGUAGES = ["en", "en", "en", "de", "fr", "es", "pt-BR", "tr"];

/** Returns a number from 0 up to 1. The sequence is the same in every run. */
const random = (() => {
  let state = 1;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
})();
const pick = (items) => items[Math.floor(random() * items.length)];
const repeat = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const median = (numbers) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];

const syllable = () => pick("bcdfghklmnprstvwz") + pick("aeiou");
const words = repeat(5000, () => repeat(pick([2, 3, 4]), syllable).join(""));
// As in real names, a few words are very common and most are rare.
const word = () => words[Math.floor(words.length ** random()) - 1];

async function call(url, bearer, request) {
  const headers = { Authorization: `Bearer ${bearer}`, "Content-Type": "application/json" };
  const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(request) });
  if (!response.ok) throw new Error(`${url}: ${await response.text()}`);
  return response.json();
}
const admin = (method, request) =>
  call(`${options["admin-url"]}/guildhall.v1.AdminService/${method}`, adminKey, request);

const { serverKey } = await admin("CreateGame", { id: game, clientId: randomUUID() });
const teams = (method, request) => call(`${options.url}/guildhall.v1.TeamService/${method}`, serverKey, request);

function makeGuild(index) {
  const name = repeat(pick([1, 2, 2, 3]), word).join(" ");
  // Each guild has one member, so a capacity of one makes it full.
  const capacity = pick([1, 50, 50]);
  const tag = `T${index.toString(36)}`;
  return {
    externalId: `${index}`,
    team: { name, tag, capacity, language: pick(LANGUAGES), listed: true, description: "We play every day." },
    numbers: { trophies: Math.floor(random() * 50000) },
    members: [{ externalId: `${index}`, rank: "leader" }],
  };
}

async function importGuilds(guilds) {
  for (let start = 0; start < guilds.length; start += IMPORT_BATCH) {
    const batch = guilds.slice(start, start + IMPORT_BATCH);
    const reply = await admin("ImportTeams", { game, teams: batch });
    if (reply.imported !== batch.length) throw new Error(`the import failed: ${JSON.stringify(reply)}`);
  }
}

/** Returns how many rows and bytes the server has read from the store so far. */
async function readSoFar() {
  const headers = { Authorization: `Bearer ${adminKey}` };
  const text = await (await fetch(`${options["admin-url"]}/metrics`, { headers })).text();
  return ["rows", "bytes"].map((unit) => {
    const counters = text.matchAll(new RegExp(`^guildhall_store_${unit}_total.* (\\d+)$`, "gm"));
    return [...counters].reduce((sum, [, count]) => sum + Number(count), 0);
  });
}

async function measure(search) {
  const before = await readSoFar();
  const start = performance.now();
  const reply = await teams("Search", search);
  const ms = performance.now() - start;
  const after = await readSoFar();
  const [rows, bytes] = after.map((count, index) => count - before[index]);
  return { found: reply.teams?.length ?? 0, rows, bytes, ms };
}

/** Prints a row of the table from what the same searches cost among few guilds and among many. */
function printRow(kind, few, many) {
  const total = (costs, field) => costs.reduce((sum, cost) => sum + cost[field], 0);
  const both = (summarise) => `${summarise(few)}, ${summarise(many)}`;
  const means = (field, decimals) => both((costs) => (total(costs, field) / costs.length).toFixed(decimals));
  const times = both((costs) => median(costs.map((cost) => cost.ms)).toFixed(1));
  // A search that finds more guilds must read more cards, whatever the index is like.
  const findsAsMany = (_, index) => few[index].found === many[index].found;
  const growth = (field) => (total(many.filter(findsAsMany), field) / total(few.filter(findsAsMany), field)).toFixed(2);
  const cells = [kind, means("found", 1), means("rows", 0), means("bytes", 0), growth("rows"), growth("bytes"), times];
  console.log(`| ${cells.join(" | ")} |`);
}

/** Returns the longest time from the start of a change to the end of a search that no longer finds the guild. */
async function timeUntilGone(guilds, change) {
  const times = [];
  for (const { team } of guilds) {
    const [{ id }] = (await teams("Search", { query: `#${team.tag}` })).teams;
    const query = `findme${team.tag}`;
    const isFound = async () => (await teams("Search", { query })).teams?.some((card) => card.id === id);
    await teams("Update", { teamId: id, name: query });
    if (!(await isFound())) throw new Error(`${query} is not found`);
    const start = performance.now();
    await change(id);
    if (await isFound()) throw new Error(`${query} is still found`);
    times.push(performance.now() - start);
  }
  return Math.max(...times).toFixed(0);
}

const size = Number(options.guilds);
const guilds = repeat(10 * size, makeGuild);
const firstGuilds = guilds.slice(0, size);
const withWords = (count) => firstGuilds.filter(({ team }) => team.name.split(" ").length === count);
const [twoWords, threeWords] = [withWords(2), withWords(3)];
const byTrophies = () => ({ language: pick(LANGUAGES), freeSeats: 1, number: "trophies" });
const kinds = {
  "the newest": () => ({}),
  "a language and free seats, by trophies": byTrophies,
  "the same, up to a round number": () => ({ ...byTrophies(), max: 1000 * (10 + Math.floor(random() * 40)) }),
  "the same, up to any number": () => ({ ...byTrophies(), max: 10000 + Math.floor(random() * 40000) }),
  "a tag": () => ({ query: `#${pick(firstGuilds).team.tag}` }),
  "two letters": () => ({ query: syllable() }),
  "one of the 50 commonest words": () => ({ query: pick(words.slice(0, 50)) }),
  "any word": () => ({ query: word() }),
  "a name of two words": () => ({ query: pick(twoWords).team.name }),
  "a name of three words": () => ({ query: pick(threeWords).team.name }),
  "a common word and one that no name has": () => ({ query: `${word()} x${syllable()}` }),
};
const searches = Object.values(kinds).map((make) => repeat(SEARCHES, make));

async function measureAll() {
  const costs = searches.map(() => []);
  for (const [index, requests] of searches.entries()) {
    for (const request of requests) costs[index].push(await measure(request));
  }
  return costs;
}

await importGuilds(firstGuilds);
const amongFew = await measureAll();
await importGuilds(guilds.slice(size));
const amongMany = await measureAll();

console.log(
  `Among ${size} guilds, and among ${10 * size}. The growth is for the searches that find as many in both.\n`,
);
console.log("| search | found | rows | bytes | growth of rows | growth of bytes | ms |\n|---|---|---|---|---|---|---|");
Object.keys(kinds).forEach((kind, index) => printRow(kind, amongFew[index], amongMany[index]));

const renamed = await timeUntilGone(guilds.slice(0, CHANGES), (teamId) => teams("Update", { teamId, name: "Other" }));
const disbanded = await timeUntilGone(guilds.slice(-CHANGES), (teamId) => teams("Disband", { teamId }));
console.log(`\nA renamed guild is gone within ${renamed} ms, and a disbanded one within ${disbanded} ms.`);
