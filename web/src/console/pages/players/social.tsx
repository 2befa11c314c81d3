import { useQuery } from "@tanstack/react-query";
import type { Team } from "guildhall/proto";
import { type ReactNode, useState } from "react";
import { admin } from "../../api/session";
import { Card } from "../../parts/layout";
import { Loaded, Paged } from "../../parts/loading";
import { PlayerLink } from "../../parts/names";
import { TeamList } from "../rooms/team-list";

const RELATIONS = { friend: "Friends", received: "Requests received", sent: "Requests sent", blocked: "Blocked" };

export function Friends({ id }: { id: string }): ReactNode {
  const [relation, setRelation] = useState("friend");
  const buttons = Object.entries(RELATIONS).map(([name, label]) => (
    <button key={name} aria-pressed={name === relation} onClick={() => setRelation(name)}>
      {label}
    </button>
  ));
  return (
    <Card title="Friends" actions={buttons}>
      <Paged
        name={["friends", id, relation]}
        fetch={(pageToken) => admin.listFriends({ playerId: id, relation, pageToken })}
        items={(page) => page.friends}
      >
        {(friends) =>
          friends.length === 0 ? (
            <p className="empty">Nobody.</p>
          ) : (
            <ul className="people">
              {friends.map(({ playerId }) => (
                <li key={playerId}>
                  <PlayerLink id={playerId} />
                </li>
              ))}
            </ul>
          )
        }
      </Paged>
    </Card>
  );
}

async function readTeams(playerId: string, games: string[]): Promise<Team[]> {
  const replies = await Promise.all(games.map((game) => admin.findTeams({ game, playerId })));
  return replies.flatMap((reply) => reply.teams);
}

export function PlayersTeams({ id, games }: { id: string; games: string[] }): ReactNode {
  const query = useQuery({ queryKey: ["teams of", id, games], queryFn: () => readTeams(id, games) });
  return (
    <Card title="Teams">
      <Loaded query={query}>{(teams) => <TeamList teams={teams} empty="They are in no guild or party." />}</Loaded>
    </Card>
  );
}
