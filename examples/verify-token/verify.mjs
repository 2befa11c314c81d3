// Verifies Guildhall identity tokens, one per line of standard input.
// Usage: node verify.mjs GUILDHALL_URL GAME
import { createInterface } from "node:readline";
import { createRemoteJWKSet, jwtVerify } from "jose";

const [url, game] = process.argv.slice(2);
// Without an audience, jose would accept any game's tokens.
if (!url || !game) throw new Error("usage: node verify.mjs GUILDHALL_URL GAME");

const response = await fetch(`${url.replace(/\/+$/, "")}/.well-known/openid-configuration`);
const { issuer, jwks_uri } = /** @type {{issuer: string, jwks_uri: string}} */ (await response.json());
const keys = createRemoteJWKSet(new URL(jwks_uri));

/** @type {import("jose").JWTVerifyGetKey} Left alone, jose picks a key for a token that names none. */
const namedKey = (header) => keys({ ...header, kid: String(header.kid) });

for await (const token of createInterface({ input: process.stdin })) {
  try {
    const { payload } = await jwtVerify(token.trim(), namedKey, {
      algorithms: ["ES256"],
      issuer,
      audience: game,
      requiredClaims: ["exp", "sub"],
      clockTolerance: 60,
    });
    console.log(`player ${payload.sub}`);
  } catch (error) {
    // The reason can quote the sender's header, line breaks included.
    console.log(`refused: ${/** @type {Error} */ (error).message.replace(/[^ -~]/g, "?")}`);
  }
}
