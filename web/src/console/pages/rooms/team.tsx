import { useQuery } from "@tanstack/react-query";
import type { Team } from "guildhall/proto";
import type { ReactNode } from "react";
import { capitalise } from "../../../shared/errors";
import { admin } from "../../api/session";
import { Card, Facts, Page } from "../../parts/layout";
import { Loaded } from "../../parts/loading";
import { PlayerLink } from "../../parts/names";
import { Table } from "../../parts/table";
import { Tabs } from "../../parts/tabs";
import { MemberList } from "./members";
import { RoomMessages } from "./room-messages";
import { admissionOf, teamName } from "./team-list";

export function TeamPage({ id }: { id: string }): ReactNode {
  const query = useQuery({ queryKey: ["team", id], queryFn: () => admin.getTeam({ teamId: id }) });
  return <Loaded query={query}>{({ team }) => <Details team={team!} />}</Loaded>;
}

function Details({ team }: { team: Team }): ReactNode {
  const name = teamName(team);
  const members = (
    <Card title="Members">
      <MemberList room={{ id: team.id, game: team.game, name }} members={team.members} />
    </Card>
  );
  return (
    <Page title={<bdi>{name}</bdi>} about={`${capitalise(team.kind)} in ${team.game}`}>
      <div className="card">
        <Facts
          of={{
            Leader: <PlayerLink id={team.leaderId} />,
            Tag: team.tag,
            Members: `${team.members.length} of ${team.capacity}`,
            Joining: admissionOf(team),
            Listed: team.listed ? "Yes" : "No",
            Language: team.language,
            Description: team.description,
            Id: team.id,
          }}
        />
      </div>
      <Tabs
        of={{
          members: { title: "Members", view: members },
          messages: { title: "Messages", needs: "moderate", view: <RoomMessages roomId={team.id} /> },
          keys: { title: "Shared keys", view: <SharedKeys team={team} /> },
        }}
      />
    </Page>
  );
}

function SharedKeys({ team }: { team: Team }): ReactNode {
  return (
    <Card title="Shared keys and numbers">
      <Table<[string, string | bigint]>
        rows={[...Object.entries(team.values), ...Object.entries(team.numbers)]}
        rowKey={([key]) => key}
        empty="This team has none."
        columns={{ Key: ([key]) => <code>{key}</code>, Value: ([, value]) => <bdi>{String(value)}</bdi> }}
      />
    </Card>
  );
}
