import type { AuditEvent } from "guildhall/proto";
import type { ReactNode } from "react";
import { useMay } from "../../api/roles";
import { admin } from "../../api/session";
import { Noted } from "../../parts/layout";
import { Paged } from "../../parts/loading";
import { actorInWords, inWords, PlayerLink } from "../../parts/names";
import { Table } from "../../parts/table";
import { Time } from "../../parts/time";
import { link } from "../../shell/route";

interface AuditEventsProps {
  filter: { playerId: string; actions?: string[]; actor?: string; since?: bigint; until?: bigint };
  empty: string;
}

export function AuditEvents({ filter, empty }: AuditEventsProps): ReactNode {
  return (
    <Paged
      name={["audit", Object.values(filter).map(String)]}
      fetch={(pageToken) => admin.listAuditEvents({ ...filter, pageToken })}
      items={(page) => page.events}
    >
      {(events) => (
        <Table
          rows={events}
          rowKey={(event) => `${event.time} ${event.action}`}
          empty={empty}
          columns={{
            Time: (event) => <Time at={event.time} />,
            Who: (event) => (
              <Noted note={event.address}>
                <bdi>{actorInWords(event.actor)}</bdi>
              </Noted>
            ),
            What: (event) => <Noted note={<Detail event={event} />}>{inWords(event.action)}</Noted>,
            ...(!filter.playerId && { Player: (event: AuditEvent) => <PlayerLink id={event.playerId} /> }),
          }}
        />
      )}
    </Paged>
  );
}

/** A detail that names something with a page is a link to that page. */
function Detail({ event: { action, detail } }: { event: AuditEvent }): ReactNode {
  const may = useMay();
  if (!detail) return null;
  // Reports and private rooms are only for moderators.
  if (!may("moderate")) return <bdi>{detail}</bdi>;
  if (["report_read", "report_resolved"].includes(action)) {
    return <a href={link("reports", detail)}>Open the report</a>;
  }
  if (["message_deleted", "member_removed"].includes(action)) {
    return <a href={link("rooms", detail)}>Open the room</a>;
  }
  if (action === "topic_read" && detail.startsWith("chat/")) {
    return <a href={link("rooms", detail.slice("chat/".length))}>The messages of a room</a>;
  }
  return <bdi>{detail}</bdi>;
}
