import { useQuery } from "@tanstack/react-query";
import type { ChatMessage, Report } from "guildhall/proto";
import type { ReactNode } from "react";
import { usePlayer } from "../../api/reads";
import { admin } from "../../api/session";
import type { Draft, FieldSpecs } from "../../editing/draft";
import { type Change, Edit } from "../../editing/edit";
import { Badge, Card, Facts, Page } from "../../parts/layout";
import { Loaded } from "../../parts/loading";
import { Messages } from "../../parts/messages";
import { actorInWords, PlayerLink, PlayerName } from "../../parts/names";
import { Time } from "../../parts/time";
import { link, navigate } from "../../shell/route";
import { Conduct } from "../players/conduct";
import { Impose } from "../players/impose";
import { isErased, StateBadges } from "../players/player";
import { DeleteMessage } from "../rooms/room-messages";
import { Decision } from "./report-list";

export function Review({ id }: { id: string }): ReactNode {
  const query = useQuery({ queryKey: ["report", id], queryFn: () => admin.getReport({ id }) });
  return <Loaded query={query}>{(report) => <Details report={report} />}</Loaded>;
}

function Details({ report }: { report: Report }): ReactNode {
  const player = usePlayer(report.playerId);
  const title = (
    <>
      Report about <PlayerLink id={report.playerId} />
    </>
  );
  const about = (
    <>
      <Time at={report.createdAt} /> {player.data && <StateBadges details={player.data} />}
    </>
  );
  const actions = (
    <>
      {player.data && !isErased(player.data) && (
        <>
          <Impose kind="mute" details={player.data} />
          <Impose kind="ban" details={player.data} />
        </>
      )}
      <Resolve report={report} />
    </>
  );
  return (
    <Page title={title} about={about} actions={actions}>
      <div className="card">
        <Facts
          of={{
            By: <PlayerLink id={report.reporterId} />,
            Game: report.game,
            Reason: <bdi>{report.reason}</bdi>,
            Decision: <Decision report={report} />,
          }}
        />
      </div>
      <Card
        title="Messages, as they were"
        actions={report.roomId && <a href={link("rooms", report.roomId)}>The room as it is now</a>}
      >
        <Messages
          messages={report.messages}
          highlightedId={report.messageId}
          extras={(message) => <Marks report={report} message={message} />}
        />
      </Card>
      <Loaded query={player}>{(details) => <Conduct details={details} />}</Loaded>
    </Page>
  );
}

function Marks({ report, message }: { report: Report; message: ChatMessage }): ReactNode {
  const isDeleted = report.deletedMessageIds.includes(message.id);
  return (
    <>
      {message.authorId === report.reporterId && <Badge>reporter</Badge>}
      {message.authorId === report.playerId && <Badge tone="warn">reported player</Badge>}
      {message.id === report.messageId && <Badge tone="bad">reported message</Badge>}
      {message.editedAt > 0n && <Badge>edited before the report</Badge>}
      {report.editedMessageIds.includes(message.id) && <Badge>edited since</Badge>}
      {isDeleted && <Badge>deleted since</Badge>}
      {!isDeleted && message.id === report.messageId && <DeleteMessage roomId={report.roomId} message={message} />}
    </>
  );
}

function fields(report: Report): FieldSpecs<"resolution"> {
  return { resolution: { label: "What was decided", value: report.resolution, required: true } };
}

function covers(report: Report): FieldSpecs {
  return { resolvedBy: { label: "Resolved by", value: actorInWords(report.resolvedBy) } };
}

function Resolve({ report }: { report: Report }): ReactNode {
  const { id } = report;
  const save = async ({ resolution }: Draft<"resolution">, { base }: Change<Report>): Promise<void> => {
    await admin.resolveReport({ id, resolution, ifVersion: base.version });
    navigate(link("reports"));
  };
  const title = (
    <>
      Resolve the report about <PlayerName id={report.playerId} />
    </>
  );
  return (
    <Edit
      needs="moderate"
      look="primary"
      label={report.resolution ? "Change the decision" : "Resolve"}
      title={title}
      source={{ value: report, reload: () => admin.getReport({ id }), covers }}
      fields={fields}
      save={save}
    />
  );
}
