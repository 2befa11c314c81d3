import type { LiveRoom } from "guildhall";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Action } from "../actions";
import { useDevice, usePhone } from "../hooks";
import { focusUnlessMovedOn } from "../late-focus";
import { useHistory } from "./history";
import { Message } from "./message";
import { Name } from "./people";

const TYPING_INTERVAL_MS = 3000;

/** Typing and read marks are a courtesy, so the player is not told when one fails. */
function ignoreFailure(): void {}

export function RoomName({ room }: { room: LiveRoom }): ReactNode {
  return room.kind === "direct" ? <Name id={room.playerId} /> : <bdi>{room.name || "Party"}</bdi>;
}

export function Room({ room }: { room: LiveRoom }): ReactNode {
  const { player, show } = usePhone();
  const history = useHistory(room);
  const skipDown = useRef<HTMLButtonElement>(null);
  const skipUp = useRef<HTMLButtonElement>(null);
  const lastId = room.messages.at(-1)?.id;
  const isEmpty = history.messages.length + room.messages.length + room.pending.length === 0;

  useEffect(() => {
    if (lastId && room.unread > 0) player.room(room.id).markRead(lastId).catch(ignoreFailure);
  }, [player, room.id, room.unread, lastId]);

  const leave = async (): Promise<void> => {
    await player.room(room.id).leave();
    show({ tab: "Chat" });
  };
  return (
    <>
      <div className="row room-title">
        <h3 className="grow">
          {room.kind === "direct" && "Chat with "}
          <RoomName room={room} />
        </h3>
        {room.channelId && <Action run={leave}>Leave</Action>}
      </div>
      {/* Each message has several buttons. These two let a keyboard jump over them all. */}
      <button ref={skipDown} className="skip" onClick={() => skipUp.current?.focus()}>
        Skip to below the messages
      </button>
      <div className="messages" role="log" aria-label="Messages" tabIndex={0}>
        <ol>
          {history.messages.map((message) => (
            <Message key={message.id} roomId={room.id} message={message} isLive={false} />
          ))}
          {room.messages.map((message) => (
            <Message key={message.id} roomId={room.id} message={message} isLive />
          ))}
          {room.pending.map(({ clientId, text }) => (
            <li key={clientId} className="mine pending">
              <p dir="auto">{text}</p>
              <span className="muted">Sending…</span>
            </li>
          ))}
          {room.typing.map((id) => (
            <li key={id} className="muted">
              <span>
                <Name id={id} /> is typing…
              </span>
            </li>
          ))}
        </ol>
        {/* The log's layout is reversed, so this button is shown above the messages. */}
        {history.hasMore && <Action run={history.showMore}>Earlier messages</Action>}
        {isEmpty && <p className="empty">Say hello.</p>}
      </div>
      <button ref={skipUp} className="skip" onClick={() => skipDown.current?.focus()}>
        Skip to above the messages
      </button>
      <Composer room={room} />
    </>
  );
}

/** Sending is the one action that works offline. The SDK shows the message as pending until it has gone. */
function Composer({ room }: { room: LiveRoom }): ReactNode {
  const { feedback, network } = useDevice();
  const calls = usePhone().player.room(room.id);
  const [draft, setDraft] = useState("");
  const typedAt = useRef(-Infinity);
  const showsTyping = room.kind !== "game";

  const type = (text: string, now: number): void => {
    setDraft(text);
    if (!showsTyping || network.isCut.get() || now - typedAt.current < TYPING_INTERVAL_MS) return;
    typedAt.current = now;
    calls.setTyping().catch(ignoreFailure);
  };
  const send = async (text: string): Promise<void> => {
    setDraft("");
    feedback.clear();
    try {
      await calls.send(text);
      typedAt.current = -Infinity;
      if (showsTyping) calls.setTyping(false).catch(ignoreFailure);
    } catch (error) {
      setDraft((typedSince) => typedSince || text);
      feedback.fail(error);
    }
  };
  return (
    <form
      className="row"
      onSubmit={(event) => {
        event.preventDefault();
        if (draft.trim()) void send(draft);
      }}
    >
      <input
        className="grow"
        aria-label="Message"
        placeholder="Message"
        ref={focusUnlessMovedOn}
        value={draft}
        onChange={(event) => type(event.target.value, event.timeStamp)}
      />
      <button className="primary">Send</button>
    </form>
  );
}
