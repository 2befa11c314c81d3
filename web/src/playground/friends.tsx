import type { Person } from "guildhall";
import type { ReactNode } from "react";
import { Ask } from "../shared/forms";
import { Name, usePhone } from "./context";
import { BOTS, gameName } from "./games";
import { useView } from "./store";

export function Friends(): ReactNode {
  const { player, live, device, neighbour } = usePhone();
  const friends = useView(live.friends);
  const asked = useView(live.related("sent"));
  const otherId = useView(neighbour.session)?.player.id;
  const isStranger = otherId && !asked.includes(otherId) && !friends.some((friend) => friend.id === otherId);
  const bots = BOTS.filter((handle) => !friends.some((friend) => friend.handle === handle));
  const addBot = async (handle: string): Promise<void> =>
    player.requestFriend((await player.findByHandle(handle)).playerId);
  return (
    <>
      {friends.length + asked.length === 0 && <p className="empty">No friends yet.</p>}
      <ul className="list" aria-label="Friends">
        {friends.map((friend) => (
          <Friend key={friend.id} friend={friend} />
        ))}
        {asked.map((id) => (
          <li key={id} className="row">
            <p className="grow muted">
              Waiting for <Name id={id} />
            </p>
            <button onClick={() => device.act(player.cancelFriendRequest(id))}>Cancel</button>
          </li>
        ))}
      </ul>
      {(isStranger || bots.length > 0) && <h3 className="muted">People you may know</h3>}
      <div className="row">
        {isStranger && (
          <button className="primary" onClick={() => device.act(player.requestFriend(otherId))}>
            Add {neighbour.owner.displayName}
          </button>
        )}
        {bots.map((handle) => (
          <button key={handle} onClick={() => device.act(addBot(handle))}>
            Add {handle} 🤖
          </button>
        ))}
      </div>
    </>
  );
}

function Friend({ friend }: { friend: Person }): ReactNode {
  const { player, device, show } = usePhone();
  const chat = async (): Promise<void> => show({ tab: "Chat", roomId: (await player.openDirect(friend.id)).id });
  return (
    <li className="row">
      <Whereabouts person={friend} />
      <button onClick={() => device.act(chat())}>Chat</button>
      <Ask
        look="danger"
        label="Remove"
        title={`Remove ${friend.displayName}?`}
        run={() => player.removeFriend(friend.id)}
      />
    </li>
  );
}

export function Whereabouts({ person }: { person: Person }): ReactNode {
  const game = person.onlineIn.at(-1);
  const doing = game ? [gameName(game), person.presence[game]?.build].filter(Boolean).join(" · ") : "Offline";
  return (
    <>
      <span className={game ? "avatar online" : "avatar"} aria-hidden>
        {person.avatar}
      </span>
      <div className="grow">
        <strong>
          <bdi>{person.displayName}</bdi>
        </strong>
        <p className="muted">{doing}</p>
      </div>
    </>
  );
}
