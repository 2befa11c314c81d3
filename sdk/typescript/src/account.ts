import type { Client } from "@connectrpc/connect";
import { Caller } from "./caller.js";
import { reasonOf } from "./errors.js";
import { type Account, AccountService, type Deletion, type Device, type Tokens, type TransferCode } from "./proto.js";
import { randomId } from "./random.js";
import type { Session } from "./session.js";
import { allPages } from "./transport.js";

/** What shows that a way in is the player's. */
export type Credential =
  | { secret: string; name?: string }
  | { email: string; code: string }
  | { idToken: string; nonce?: string }
  | { externalProof: string };

/** A player's sign-in and account. A call that is refused with `proof_needed` works after signing in again. */
export abstract class AccountHolder extends Caller {
  /** @internal */
  protected abstract readonly session: Session;

  get id(): string {
    return this.session.tokens.playerId;
  }

  get game(): string {
    return this.session.tokens.game;
  }

  /** Fresh tokens, such as the identity token for the game's own servers. */
  async tokens(): Promise<Tokens> {
    await this.session.bearer();
    return this.session.tokens;
  }

  /** Calls `save` now and whenever it changes. Resume from the last one only: an older one looks stolen. */
  onRefreshToken(save: (refreshToken: string) => void): void {
    this.session.save = save;
    save(this.session.tokens.refreshToken);
  }

  account(): Promise<Account> {
    return this.#calls.get({});
  }

  /** Mails a code for `link({ email, code })`. */
  async sendLinkCode(email: string, language = ""): Promise<void> {
    await this.#calls.sendLinkCode({ email, language });
  }

  /** Adds a way in. With the id of one that it `replaces`, this is how an email is changed. */
  link(credential: Credential, replaces = ""): Promise<Account> {
    const common = { replaces, clientId: randomId() };
    if ("secret" in credential)
      return this.#calls.linkWayIn({ wayIn: { case: "device", value: credential }, ...common });
    if ("email" in credential) return this.#calls.linkWayIn({ wayIn: { case: "email", value: credential }, ...common });
    if ("idToken" in credential)
      return this.#calls.linkWayIn({ wayIn: { case: "provider", value: credential }, ...common });
    return this.#calls.linkWayIn({ wayIn: { case: "externalProof", value: credential.externalProof }, ...common });
  }

  unlink(wayInId: string): Promise<Account> {
    return this.#calls.unlinkWayIn({ id: wayInId });
  }

  /** A code to type into another device within ten minutes. */
  createTransferCode(): Promise<TransferCode> {
    return this.#calls.createTransferCode({ clientId: randomId() });
  }

  /** Codes to write down, each good once. They replace any earlier ones. */
  async createBackupCodes(): Promise<string[]> {
    return (await this.#calls.createBackupCodes({ clientId: randomId() })).codes;
  }

  async devices(): Promise<Device[]> {
    return (await this.#calls.listDevices({})).devices;
  }

  async signOutDevice(deviceId: string): Promise<void> {
    await this.#calls.signOutDevice({ id: deviceId });
  }

  async signOutOtherDevices(): Promise<void> {
    await this.#calls.signOutOtherDevices({});
  }

  /** Ends this sign-in. The device's secret stays a way in. */
  async signOut(): Promise<void> {
    await this.#calls.signOut({}).catch((error: unknown) => {
      if (reasonOf(error) !== "signed_out") throw error;
    });
  }

  /** Moves another account into this one. `keepExternalIds` answers a refusal with `choice_needed`. */
  async merge(other: AccountHolder, keepExternalIds: Record<string, string> = {}): Promise<Account> {
    return this.#calls.merge({ otherAccessToken: (await other.tokens()).accessToken, keepExternalIds });
  }

  /** Everything held about the player. */
  async export(): Promise<Record<string, unknown[]>> {
    return joinExport((pageToken) => this.#calls.export({ pageToken }));
  }

  /** Closes the account. `Endpoint.deletion` says when it has been erased. */
  async delete(): Promise<Deletion> {
    try {
      return await this.#calls.delete({});
    } catch (error) {
      if (reasonOf(error) !== "signed_out") throw error;
      // An attempt whose reply was lost may be what ended the sign-in.
      const deletion = await this.session.accounts.getDeletion({ playerId: this.id });
      if (deletion.state === "none") throw error;
      return deletion;
    }
  }

  /** @internal */
  async stamp(): Promise<bigint> {
    await this.session.bearer();
    return this.session.clock.stamp();
  }

  get #calls(): Client<typeof AccountService> {
    return this.service(AccountService);
  }
}

/** Fetches all the pages of an export, such as the admin's `exportPlayer`, and joins them. */
export async function joinExport(
  fetch: (pageToken: string) => Promise<{ json: string; nextPageToken: string }>,
): Promise<Record<string, unknown[]>> {
  const whole: Record<string, unknown[]> = {};
  for (const page of await allPages(fetch)) {
    for (const [name, items] of Object.entries(JSON.parse(page.json) as Record<string, unknown[]>)) {
      (whole[name] ??= []).push(...items);
    }
  }
  return whole;
}
