import type { Notification } from "guildhall/proto";
import type { ReactNode } from "react";
import { Name, usePhone } from "./context";
import { gameName } from "./games";
import { tick } from "./guide";
import { useView } from "./store";

export function Inbox(): ReactNode {
  return useView(usePhone().live.inbox).map((notification) => <Notice key={notification.id} {...notification} />);
}

function Notice({ id, kind, playerId, roomId, game, text }: Notification): ReactNode {
  const { player, device, show } = usePhone();
  const notice = (words: ReactNode, decline: () => Promise<unknown>, accept?: () => Promise<unknown>): ReactNode => (
    <div className="notice row" role="status">
      <p className="grow">{words}</p>
      {accept && (
        <button className="primary" onClick={() => device.act(accept())}>
          Accept
        </button>
      )}
      <button onClick={() => device.act(decline())}>{accept ? "Decline" : "Dismiss"}</button>
    </div>
  );
  switch (kind) {
    case "friend_request":
      return notice(
        <>
          <Name id={playerId} /> wants to be friends.
        </>,
        () => player.declineFriend(playerId),
        () => player.acceptFriend(playerId).then(() => tick("Make friends")),
      );
    case "team_invitation":
      return notice(
        <>
          <Name id={playerId} /> invites you to a party in {gameName(game)}.
        </>,
        () => player.team(roomId).leave(),
        game === player.game ? () => player.joinTeam(roomId).then(() => show({ tab: "Party" })) : undefined,
      );
    default:
      return notice(<bdi>{text}</bdi>, () => player.dismissNotifications([id]));
  }
}
