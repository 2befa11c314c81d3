// A pretend phone: what it has installed, its sign-in, and a network that can be cut.

import { type Change, Endpoint, type Live, type Player, randomId } from "guildhall";
import type { Campaign } from "guildhall/proto";
import { describe } from "../shared/forms";
import { GAMES } from "./games";
import { Store } from "./store";

const PATIENCE_MS = 10 * 60_000;

interface Installed {
  /** The game that is open. */
  game: string;
  /** A device secret for each game. The first is the one that counts as proof. */
  secrets: Record<string, string>;
  phoneNumber: number;
  owedReward?: string;
}

export interface Session {
  player: Player;
  live: Live;
}

export class Device {
  readonly installed: Store<Installed>;
  readonly session = new Store<Session | undefined>(undefined);
  readonly problem = new Store("");
  readonly isCut = new Store(false);
  #socket?: WebSocket;

  constructor(
    readonly owner: { displayName: string; avatar: string },
    game: string,
    private readonly onChange: (change: Change) => void,
  ) {
    this.installed = new Store<Installed>(
      { game, secrets: { [game]: randomId() }, phoneNumber: 1 },
      `guildhall-${owner.displayName}`,
    );
  }

  /** Shows why a call failed, if it does. */
  act(call: Promise<unknown>): void {
    this.problem.set("");
    call.catch((error) => this.problem.set(describe(error)));
  }

  async open(game = this.installed.get().game): Promise<void> {
    const installed = this.installed.get();
    this.installed.set({ ...installed, game });
    await this.#enter(await this.#endpoint().signInGuest(game, installed.secrets[game]!));
  }

  /** As if the promotion's link had led to the store, and the new game had then opened it. */
  async follow(player: Player, { id, advertisedGame: game, reward }: Campaign): Promise<void> {
    const [{ handOff }, secret, installed] = [await player.clickPromotion(id), randomId(), this.installed.get()];
    const arrived = await this.#endpoint().redeemHandOff(game, handOff, secret);
    this.installed.set({ ...installed, game, secrets: { ...installed.secrets, [game]: secret }, owedReward: reward });
    await arrived.setPresence({ build: GAMES[game]!.builds[0]! });
    await this.#enter(arrived);
  }

  async transferCode(): Promise<string> {
    if (this.isCut.get()) throw new Error("this phone's network is cut");
    // A transfer needs a recent sign-in that did not come from a hand-off.
    const [game, secret] = Object.entries(this.installed.get().secrets)[0]!;
    const proven = await this.#endpoint().signInGuest(game, secret);
    return (await proven.createTransferCode()).code;
  }

  async moveToNewPhone(code: string): Promise<void> {
    const [installed, secret] = [this.installed.get(), randomId()];
    const phoneNumber = installed.phoneNumber + 1;
    const player = await this.#endpoint(phoneNumber).redeemTransferCode(installed.game, code, secret, {
      signOutOtherDevices: true,
    });
    const secrets = Object.fromEntries(Object.keys(installed.secrets).map((game) => [game, secret]));
    this.installed.set({ ...installed, secrets, phoneNumber });
    await this.#enter(player);
  }

  setCut(isCut: boolean): void {
    this.isCut.set(isCut);
    if (isCut) this.#socket?.close();
    else dispatchEvent(new Event("online"));
  }

  async #enter(player: Player): Promise<void> {
    if (player.isNew) {
      await player.updateProfile(this.owner);
      await player.setPresence({ build: GAMES[player.game]!.builds[0]! });
    }
    this.session.get()?.live.close();
    const live = player.connect();
    live.onChange(this.onChange);
    this.session.set({ player, live });
  }

  /** A real game needs only `new Endpoint(url)`. The rest is for cutting the network. */
  #endpoint(phoneNumber = this.installed.get().phoneNumber): Endpoint {
    const ifConnected = <T>(act: () => T): T => {
      if (this.isCut.get()) throw new TypeError("the network is cut");
      return act();
    };
    return new Endpoint(location.origin, {
      deviceName: `${this.owner.displayName}'s phone ${phoneNumber}`,
      patienceMs: PATIENCE_MS,
      callsOnStream: true,
      fetch: (...request) => ifConnected(() => fetch(...request)),
      openSocket: (url, protocol) => ifConnected(() => (this.#socket = new WebSocket(url, protocol))),
    });
  }
}
