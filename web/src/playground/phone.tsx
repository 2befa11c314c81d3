import { type ReactNode, useEffect, useState } from "react";
import { Ask, describe, Field } from "../shared/forms";
import { Chat } from "./chat";
import { PhoneContext, type Screen, usePhone } from "./context";
import type { Device } from "./device";
import { Friends } from "./friends";
import { GAMES } from "./games";
import { tick } from "./guide";
import { Home } from "./home";
import { Inbox } from "./inbox";
import { Party } from "./party";
import { useView } from "./store";

const TABS = ["Home", "Friends", "Chat", "Party"] as const;
const STATES = {
  connecting: ["Connecting", "warn"],
  ready: ["Online", "good"],
  stale: ["Catching up", "warn"],
  disconnected: ["Reconnecting", "warn"],
  ended: ["Signed out", "bad"],
};

export function Phone({ device, neighbour }: { device: Device; neighbour: Device }): ReactNode {
  const session = useView(device.session);
  const problem = useView(device.problem);
  const isCut = useView(device.isCut);
  const [screen, show] = useState<Screen>({ tab: "Home" });
  const game = GAMES[useView(device.installed).game]!;
  const toggleNetwork = (): void => {
    device.setCut(!isCut);
    if (isCut) tick("Cut the network");
  };
  const move = async (code: string): Promise<void> => {
    await device.moveToNewPhone(code);
    tick("Move to a new phone");
  };
  const alert = problem && (
    <div className="error row" role="alert">
      <span className="grow">{problem}</span>
      {session ? (
        <button onClick={() => device.problem.set("")}>OK</button>
      ) : (
        <button onClick={() => device.act(device.open())}>Try again</button>
      )}
    </div>
  );
  return (
    <section className="device" aria-label={`${device.owner.displayName}'s phone`}>
      <div className={`phone ${session?.player.game ?? device.installed.get().game}`}>
        {session ? (
          <PhoneContext value={{ ...session, device, neighbour, show }}>
            <Game screen={screen} alert={alert} />
          </PhoneContext>
        ) : (
          <>
            <div className="bar">
              <h2>
                {game.icon} {game.name}
              </h2>
            </div>
            <div className="screen">
              {alert || (
                <p className="empty" role="status">
                  Signing in…
                </p>
              )}
            </div>
          </>
        )}
      </div>
      <div className="row controls">
        <strong className="grow">
          {device.owner.avatar} {device.owner.displayName}
        </strong>
        <button aria-pressed={isCut} onClick={toggleNetwork}>
          Cut network
        </button>
        <Ask
          label="New phone"
          submit="Move"
          title={`Move ${device.owner.displayName} to a new phone`}
          run={(values) => move(values.text("code"))}
        >
          <TransferCode device={device} />
        </Ask>
      </div>
    </section>
  );
}

function TransferCode({ device }: { device: Device }): ReactNode {
  const [state, setState] = useState<{ code?: string; error?: string }>({});
  useEffect(
    () =>
      void device.transferCode().then(
        (code) => setState({ code }),
        (error) => setState({ error: describe(error) }),
      ),
    [device],
  );
  return (
    <>
      <p>The old phone shows this code, and is signed out once it has been used:</p>
      {state.error ? (
        <p className="error" role="alert">
          {state.error}
        </p>
      ) : (
        <code className="secret">{state.code ?? "…"}</code>
      )}
      <Field label="Type it on the new phone" hint="Case, spaces and dashes do not matter.">
        <input name="code" autoComplete="off" required />
      </Field>
    </>
  );
}

function Game({ screen, alert }: { screen: Screen; alert: ReactNode }): ReactNode {
  const { player, live, device, show } = usePhone();
  const status = useView(live.status);
  const rooms = useView(live.rooms);
  const game = GAMES[player.game]!;
  const [[label, look], unread] = [STATES[status.state], rooms.reduce((total, room) => total + room.unread, 0)];
  const screens = {
    Home: <Home />,
    Friends: <Friends />,
    Chat: <Chat roomId={screen.tab === "Chat" ? screen.roomId : undefined} />,
    Party: <Party />,
  };
  return (
    <>
      <div className="bar row">
        <h2 className="grow">
          {game.icon} {game.name}
        </h2>
        <span className={`badge ${look}`} role="status">
          {label}
        </span>
      </div>
      <div className="screen">
        {alert}
        {status.state === "connecting" && <p className="empty">Loading…</p>}
        {status.state === "ended" && (
          <div className="error stack" role="alert">
            {describe(status.error)}
            <button onClick={() => device.act(device.open())}>Sign in again</button>
          </div>
        )}
        {!["connecting", "ended"].includes(status.state) && (
          <>
            <Inbox />
            {screens[screen.tab]}
          </>
        )}
      </div>
      <nav aria-label={`${device.owner.displayName}'s screens`}>
        {TABS.map((tab) => (
          <button key={tab} aria-current={tab === screen.tab ? "page" : undefined} onClick={() => show({ tab })}>
            {tab} {tab === "Chat" && unread > 0 && <span className="count">{unread}</span>}
          </button>
        ))}
      </nav>
    </>
  );
}
