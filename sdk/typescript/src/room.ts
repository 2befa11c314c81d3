import type { Client } from "@connectrpc/connect";
import type { Caller } from "./caller.js";
import { type ChatMessage, ChatService, type Member, SafetyService } from "./proto.js";
import { randomId } from "./random.js";
import { allPages } from "./transport.js";

export type Role = "member" | "moderator" | "leader";

/** The calls on one room. Its live state is `Live.room`. */
export class RoomRef {
  readonly #caller: Caller;
  readonly #calls: Client<typeof ChatService>;

  /** @internal */
  constructor(
    caller: Caller,
    readonly id: string,
  ) {
    [this.#caller, this.#calls] = [caller, caller.service(ChatService)];
  }

  /** Gives the message's id. Messages arrive in the order of these calls, awaited or not. */
  async send(text: string, { metadata = "", replyTo = "" } = {}): Promise<string> {
    const request = { roomId: this.id, clientId: randomId(), text, metadata, replyTo };
    return (await this.#caller.inTurn(this.id, () => this.#calls.send(request))).messageId;
  }

  async edit(messageId: string, changes: { text?: string; metadata?: string }): Promise<void> {
    await this.#calls.edit({ ...changes, roomId: this.id, messageId, timestamp: await this.#caller.stamp() });
  }

  async delete(messageId: string): Promise<void> {
    await this.#calls.delete({ roomId: this.id, messageId });
  }

  /** Adds a reaction, or takes it back. */
  async react(messageId: string, emoji: string, isOn = true): Promise<void> {
    await this.#calls.react({
      roomId: this.id,
      messageId,
      emoji,
      remove: !isOn,
      timestamp: await this.#caller.stamp(),
    });
  }

  /** It lasts for six seconds, so call it every few while the player types. */
  async setTyping(isTyping = true): Promise<void> {
    await this.#calls.setTyping({ roomId: this.id, stopped: !isTyping });
  }

  async markRead(messageId: string): Promise<void> {
    await this.#calls.markRead({ roomId: this.id, messageId });
  }

  /** A page before a message, or the newest. Newest first; empty at the beginning. */
  before(messageId = ""): Promise<ChatMessage[]> {
    return this.#history({ before: messageId });
  }

  /** A page after a message. Oldest first; empty at the end. */
  after(messageId: string): Promise<ChatMessage[]> {
    return this.#history({ after: messageId });
  }

  /** Reports a message's author to the moderators, with a copy of the messages around it. */
  async report(messageId: string, reason: string): Promise<void> {
    await this.#caller.service(SafetyService).report({ roomId: this.id, messageId, reason, clientId: randomId() });
  }

  async members(): Promise<Member[]> {
    const pages = await allPages((pageToken) => this.#calls.listMembers({ roomId: this.id, pageToken }));
    return pages.flatMap((page) => page.members);
  }

  async invite(playerId: string): Promise<void> {
    await this.#calls.invite({ roomId: this.id, playerId });
  }

  /** Accepts an invitation to a group. */
  async join(): Promise<void> {
    await this.#calls.join({ roomId: this.id });
  }

  /** Also declines an invitation. */
  async leave(): Promise<void> {
    await this.#calls.leave({ roomId: this.id });
  }

  async kick(playerId: string): Promise<void> {
    await this.#calls.kick({ roomId: this.id, playerId });
  }

  async setRole(playerId: string, role: Role): Promise<void> {
    await this.#calls.setRole({ roomId: this.id, playerId, role });
  }

  async rename(name: string): Promise<void> {
    await this.#calls.rename({ roomId: this.id, name });
  }

  async #history(range: { before?: string; after?: string }): Promise<ChatMessage[]> {
    for (let pageToken = ""; ;) {
      const page = await this.#calls.history({ ...range, roomId: this.id, pageToken });
      if (page.messages.length > 0 || !page.nextPageToken) return page.messages;
      pageToken = page.nextPageToken;
    }
  }
}
