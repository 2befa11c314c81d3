import type { AuditEvent } from "guildhall/proto";
import type { ReactNode } from "react";
import { PlayerLink } from "./names";
import { Page, Paged, Table, Time } from "./parts";
import { admin } from "./session";

export function Audit(): ReactNode {
  return (
    <Page title="Audit log" about="The newest comes first. Details about a player are on their own page.">
      <div className="card stack">
        <AuditEvents playerId="" />
      </div>
    </Page>
  );
}

export function AuditEvents({ playerId }: { playerId: string }): ReactNode {
  return (
    <Paged
      name={["audit", playerId]}
      fetch={(pageToken) => admin.listAuditEvents({ playerId, pageToken })}
      items={(page) => page.events}
    >
      {(events) => (
        <Table<AuditEvent>
          rows={events}
          empty="Nothing has happened yet."
          columns={{
            Time: (event) => <Time at={event.time} />,
            Who: (event) => <bdi>{event.actor}</bdi>,
            What: (event) => (
              <>
                {event.action.replaceAll("_", " ")} <bdi className="muted">{event.detail}</bdi>
              </>
            ),
            ...(!playerId && { Player: (event) => <PlayerLink id={event.playerId} /> }),
            From: (event) => <code>{event.address}</code>,
          }}
        />
      )}
    </Paged>
  );
}
