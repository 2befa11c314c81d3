import type { Member, Team } from "guildhall/proto";
import { type ReactNode, useState } from "react";
import { Ask } from "../shared/forms";
import { usePhone } from "./context";
import { Whereabouts } from "./friends";
import { tick } from "./guide";
import { useView } from "./store";

const CAPACITY = 3;

export function Party(): ReactNode {
  const { player, live, device } = usePhone();
  const [team] = useView(live.teams);
  if (team) return <Lobby key={team.id} team={team} />;
  return (
    <>
      <p className="empty">You are in no party.</p>
      <button className="primary" onClick={() => device.act(player.createTeam({ capacity: CAPACITY }))}>
        Start a party
      </button>
    </>
  );
}

function Lobby({ team }: { team: Team }): ReactNode {
  const { player, live, device, show } = usePhone();
  const calls = player.team(team.id);
  const [roster, setRoster] = useState("");
  const [invited, setInvited] = useState<string[]>([]);
  const seat = (id: string): Member | undefined => team.members.find((member) => member.playerId === id);
  const others = useView(live.friends).filter((friend) => !seat(friend.id) && friend.onlineIn.includes(player.game));
  const isReady = !!seat(player.id)?.ready;
  const invite = (id: string): void => device.act(calls.invite(id).then(() => setInvited((all) => [...all, id])));
  const start = async (): Promise<void> => {
    setRoster(await calls.signRoster());
    if (team.members.length > 1) tick("Team up");
  };
  return (
    <>
      <h3>
        Party of {team.members.length}/{team.capacity}
      </h3>
      <ul className="list" aria-label="Members">
        {team.members.map((member) => (
          <Seat key={member.playerId} member={member} />
        ))}
      </ul>
      <div className="row">
        {others.map(({ id, displayName }) => (
          <button key={id} onClick={() => invite(id)}>
            {invited.includes(id) ? "Invited" : "Invite"} <bdi>{displayName}</bdi>
          </button>
        ))}
        {others.length === 0 && team.members.length === 1 && (
          <p className="muted">None of your friends is in this game.</p>
        )}
      </div>
      <div className="choices">
        <button aria-pressed={isReady} onClick={() => device.act(calls.setReady(!isReady))}>
          Ready
        </button>
        <button onClick={() => show({ tab: "Chat", roomId: team.id })}>Party chat</button>
        <Ask look="danger" label="Leave" title="Leave the party?" run={() => calls.leave()} />
      </div>
      {team.leaderId === player.id && (
        <button
          className="primary"
          disabled={!team.members.every((member) => member.ready)}
          onClick={() => device.act(start())}
        >
          Start the match
        </button>
      )}
      {roster && (
        <p className="offer" role="status">
          The roster is signed. The game's server can verify it without calling Guildhall.
        </p>
      )}
    </>
  );
}

function Seat({ member }: { member: Member }): ReactNode {
  const person = useView(usePhone().live.person(member.playerId));
  return (
    <li className="row">
      {person && <Whereabouts person={person} />}
      {member.role === "leader" && <span className="badge">leader</span>}
      <span className={member.ready ? "badge good" : "badge"}>{member.ready ? "ready" : "not ready"}</span>
    </li>
  );
}
