import { deviceSecret, Endpoint, type Live, type Player, randomId, type TextStorage } from "guildhall";
import type { Campaign } from "guildhall/proto";
import { Feedback } from "./feedback";
import { GAMES } from "./games";
import { Network } from "./network";
import { Store } from "./store";

/** A message that is sent on a cut phone waits this long for the network. */
const PATIENCE_MS = 10 * 60_000;
/** The window is small, so that a short visit is enough to need "Earlier messages". */
const MESSAGE_WINDOW = 20;

interface Owner {
  displayName: string;
  avatar: string;
}

/** The advertised game is opened with this link from a promotion. */
interface Link {
  game: string;
  handOff: string;
  reward: string;
}

interface Saved {
  /** This game is open. */
  game: string;
  /** Every visitor can read the demo's mailbox, so the address has a random part. */
  email: string;
  /** Each phone that the owner has had has its own secret, so this list numbers the phones. */
  phoneSecrets: string[];
  /** The phone opens this link again after a reload, until the game has had an answer to it. */
  link?: Link;
  /** This is the last link that was opened. It says which reward is owed, and in which game. */
  openedLink?: Link;
  isLost?: boolean;
  wasRecovered?: boolean;
}

export interface Session {
  player: Player;
  live: Live;
}

/** A `Device` is a pretend phone. It signs its owner in to one game at a time. */
export class Device {
  readonly saved: Store<Saved>;
  readonly session = new Store<Session | undefined>(undefined);
  readonly isStarting = new Store(true);
  /** An emailed code is waiting to be typed in. This outlives the screen, since only a few codes are sent in an hour. */
  readonly awaitsCode = new Store(false);
  readonly network = new Network();
  readonly feedback = new Feedback();
  readonly #storage: TextStorage;

  constructor(
    readonly owner: Owner,
    game: string,
  ) {
    const name = owner.displayName.toLowerCase();
    const email = `${name}-${randomId().slice(0, 8)}@playground.test`;
    this.saved = new Store<Saved>({ game, email, phoneSecrets: [] }, `playground/${name}`);
    this.#storage = prefixedStorage(`playground/${name}/phone/`);
  }

  /** Opens the game that was open last time. */
  start(): void {
    const opening = this.saved.get().isLost ? this.#finishRecovery() : this.open();
    void opening.catch((error) => this.feedback.fail(error)).then(() => this.isStarting.set(false));
  }

  /** Opens a game. It also finishes a hand-off, a move or a recovery that a reload has interrupted. */
  async open(game = this.saved.get().game): Promise<Session> {
    const { link } = this.saved.get();
    if (link) return this.#openLink(link);

    const player = await this.#endpoint().savedDevice(this.#storage).signIn(game);
    return this.#enter(player);
  }

  /** Returns the session in a game, and first opens that game if another one is open. */
  async sessionIn(game: string): Promise<Session> {
    const session = this.session.get();
    if (session?.player.game === game) return session;

    // Opening an advertised game directly would end its promotion, which is a step of the tour.
    const promotion = session?.live.promotions.get().find((campaign) => campaign.advertisedGame === game);
    return session && promotion ? this.install(session.player, promotion) : this.open(game);
  }

  /** Acts as if the promotion had led to an app store, and the new game had then opened its link. */
  async install(player: Player, { id, advertisedGame, reward }: Campaign): Promise<Session> {
    const { handOff } = await player.clickPromotion(id);
    const link = { game: advertisedGame, handOff, reward };
    this.#save({ link });
    return this.#openLink(link);
  }

  /** Signs in once more, because a transfer code or a new way in needs a recent sign-in as proof. */
  signInAgain(): Promise<Player> {
    return this.#endpoint().savedDevice(this.#storage).signIn(this.saved.get().game);
  }

  moveWithTransferCode(code: string): Promise<void> {
    return this.#moveToNewPhone((endpoint, game, secret) =>
      endpoint.redeemTransferCode(game, code, secret, { signOutOtherDevices: true }),
    );
  }

  /** Puts the phone away. Its secret is kept until a recovery replaces it, so `open` finds the phone again. */
  lose(): void {
    this.#save({ isLost: true });
    this.awaitsCode.set(false);
    this.session.get()?.live.close();
    this.session.set(undefined);
  }

  sendRecoveryCode(): Promise<void> {
    return this.#endpoint().sendSignInCode(this.saved.get().email);
  }

  recoverWithCode(code: string): Promise<void> {
    const { email } = this.saved.get();
    return this.#moveToNewPhone((endpoint, game, secret) => endpoint.signInEmail(game, email, code, secret));
  }

  /** A lost phone stays lost after a reload, unless the reload has hidden a recovery that succeeded. */
  async #finishRecovery(): Promise<void> {
    const player = await this.signInAgain();
    const isOldPhone = this.saved.get().phoneSecrets.includes(deviceSecret(this.#storage));
    if (player.isNew || !isOldPhone) await this.#enter(player);
  }

  async #moveToNewPhone(signIn: (endpoint: Endpoint, game: string, secret: string) => Promise<Player>): Promise<void> {
    const { game, phoneSecrets } = this.saved.get();
    const endpoint = this.#endpoint(phoneSecrets.length + 1);
    const device = endpoint.savedDevice(this.#storage);
    const player = await device.switchAccount(game, (secret) => signIn(endpoint, game, secret));
    await this.#enter(player);
  }

  async #openLink(link: Link): Promise<Session> {
    // A fresh install cannot read another game's secret, so it starts with a storage of its own.
    const storage = prefixedStorage(`playground/${this.owner.displayName.toLowerCase()}/install/`);
    const endpoint = this.#endpoint();
    const player = await endpoint
      .savedDevice(storage)
      .switchAccount(link.game, (secret) => endpoint.redeemHandOff(link.game, link.handOff, secret))
      .finally(() => this.#save({ link: undefined }));
    this.#save({ game: link.game, openedLink: link });
    return this.#enter(player);
  }

  async #enter(player: Player): Promise<Session> {
    if (player.isNew) {
      // The demo may have started again with empty data, and then it owes no reward.
      this.#save({ openedLink: undefined });
      await player.updateProfile(this.owner);
    }
    await this.#noteNewPhone(player);
    this.#save({ game: player.game, isLost: false });

    this.session.get()?.live.close();
    const session = { player, live: player.connect() };
    this.session.set(session);
    await chooseFirstBuild(session);
    return session;
  }

  /** A new secret means a new phone. This is checked at every sign-in, since a reload may have hidden the move. */
  async #noteNewPhone(player: Player): Promise<void> {
    const { phoneSecrets, isLost } = this.saved.get();
    const secret = deviceSecret(this.#storage);
    if (phoneSecrets.includes(secret)) return;

    if (isLost) {
      await player.signOutOtherDevices();
      this.#save({ wasRecovered: true });
    }
    this.#save({ phoneSecrets: [...phoneSecrets, secret] });
  }

  #save(changes: Partial<Saved>): void {
    this.saved.set({ ...this.saved.get(), ...changes });
  }

  #endpoint(phoneNumber = this.saved.get().phoneSecrets.length || 1): Endpoint {
    return new Endpoint(location.origin, {
      ...this.network.endpointOptions,
      deviceName: `${this.owner.displayName}'s phone ${phoneNumber}`,
      patienceMs: PATIENCE_MS,
      messageWindow: MESSAGE_WINDOW,
    });
  }
}

async function chooseFirstBuild({ player, live }: Session): Promise<void> {
  await live.status.until((status) => status.state === "ready");
  const build = live.person(player.id).get()?.presence[player.game]?.build;
  if (!build) await player.setPresence({ build: GAMES[player.game]!.builds[0]! });
}

/** A real game passes `localStorage` itself. Here two phones have to share it. */
function prefixedStorage(prefix: string): TextStorage {
  return {
    getItem: (key) => localStorage.getItem(prefix + key),
    setItem: (key, value) => localStorage.setItem(prefix + key, value),
    removeItem: (key) => localStorage.removeItem(prefix + key),
  };
}
