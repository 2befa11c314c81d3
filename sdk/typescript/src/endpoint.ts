import { type Client, createClient, type Transport } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import DefaultWebSocket from "#websocket";
import { GameServer } from "./game-server.js";
import { Player } from "./player.js";
import { AccountService, AdminService, type Deletion, type Tokens } from "./proto.js";
import { randomId } from "./random.js";
import { Session } from "./session.js";
import type { OpenSocket } from "./stream.js";
import { authorised, retrying } from "./transport.js";

export interface EndpointOptions {
  /** For how long a call that fails for a passing reason is retried. The default is 30 seconds. */
  patienceMs?: number;
  /** What a player's list of devices calls this one, such as "Pixel 9". */
  deviceName?: string;
  fetch?: typeof fetch;
  openSocket?: OpenSocket;
}

/** Every call of `AdminService`. One that creates something needs a `clientId: randomId()` to be retried safely. */
export type Admin = Client<typeof AdminService>;

/** A Guildhall server or load balancer. Nothing is sent until the first call. */
export class Endpoint {
  readonly #transport: Transport;
  readonly #accounts: Client<typeof AccountService>;
  readonly #openSocket: (protocol: string) => ReturnType<OpenSocket>;
  readonly #deviceName: string;

  constructor(url: string, { patienceMs = 30_000, deviceName = "", fetch, openSocket }: EndpointOptions = {}) {
    if (!/^https?:\/\//.test(url)) throw new TypeError(`the URL must begin with http:// or https://, unlike "${url}"`);
    const baseUrl = url.replace(/\/$/, "");
    const open: OpenSocket = openSocket ?? ((address, protocol) => new DefaultWebSocket(address, protocol));
    this.#transport = retrying(createConnectTransport({ baseUrl, fetch }), baseUrl, patienceMs);
    this.#accounts = createClient(AccountService, this.#transport);
    this.#openSocket = (protocol) => open(`${baseUrl.replace("http", "ws")}/v1/connect?heartbeats`, protocol);
    this.#deviceName = deviceName;
  }

  /** The secret is a random string of 32 characters or more, such as `deviceSecret(localStorage)` keeps. */
  signInGuest(game: string, deviceSecret: string): Promise<Player> {
    return this.#enter(this.#accounts.signInGuest({ game, deviceSecret, ...this.#common() }));
  }

  /** Mails a code for `signInEmail`. `language` is a tag such as `pt-BR`. */
  async sendSignInCode(email: string, language = ""): Promise<void> {
    await this.#accounts.sendSignInCode({ email, language });
  }

  /** A device secret joins the account, so that `signInGuest` leads there from now on. */
  signInEmail(game: string, email: string, code: string, deviceSecret?: string): Promise<Player> {
    return this.#enter(this.#accounts.signInEmail({ game, email, code, deviceSecret, ...this.#common() }));
  }

  /** The same with an OpenID Connect ID token, and the nonce that was asked for in it. */
  signInProvider(game: string, idToken: string, nonce = "", deviceSecret?: string): Promise<Player> {
    return this.#enter(this.#accounts.signInProvider({ game, idToken, nonce, deviceSecret, ...this.#common() }));
  }

  redeemTransferCode(
    game: string,
    code: string,
    deviceSecret: string,
    { signOutOtherDevices = false } = {},
  ): Promise<Player> {
    return this.#enter(
      this.#accounts.redeemTransferCode({ game, code, deviceSecret, signOutOtherDevices, ...this.#common() }),
    );
  }

  redeemBackupCode(
    game: string,
    code: string,
    deviceSecret: string,
    { signOutOtherDevices = false } = {},
  ): Promise<Player> {
    return this.#enter(
      this.#accounts.redeemBackupCode({ game, code, deviceSecret, signOutOtherDevices, ...this.#common() }),
    );
  }

  /** Takes a hand-off from `Player.clickPromotion`, and a new secret, which then leads into this game alone. */
  redeemHandOff(game: string, handOff: string, deviceSecret: string): Promise<Player> {
    return this.#enter(this.#accounts.redeemHandOff({ game, handOff, deviceSecret, ...this.#common() }));
  }

  /** Continues a sign-in: one that the game's server made, or one saved by `Player.onRefreshToken`. */
  resume(refreshToken: string): Promise<Player> {
    return this.#enter(this.#accounts.refresh({ refreshToken }));
  }

  /** How far the deletion of an account has come. */
  deletion(playerId: string): Promise<Deletion> {
    return this.#accounts.getDeletion({ playerId });
  }

  /** For the game's own servers. Never put a server key in a page. */
  gameServer(serverKey: string): GameServer {
    return new GameServer(authorised(this.#transport, { bearer: () => serverKey }));
  }

  /** For an endpoint that is the admin listener, with the admin key or an operator's token. */
  admin(keyOrToken: string): Admin {
    return createClient(AdminService, authorised(this.#transport, { bearer: () => keyOrToken }));
  }

  #common(): { deviceName: string; clientId: string } {
    return { deviceName: this.#deviceName, clientId: randomId() };
  }

  async #enter(tokens: Promise<Tokens>): Promise<Player> {
    const session = new Session(this.#accounts, await tokens);
    return new Player(authorised(this.#transport, session), session, this.#openSocket);
  }
}
