import { useQuery } from "@tanstack/react-query";
import type { Report } from "guildhall/proto";
import { type ReactNode, useState } from "react";
import { Field, type Values } from "../shared/forms";
import { PlayerLink } from "./names";
import { Action, Card, Facts, link, Loaded, Page, Paged, Table, Tabs, Time } from "./parts";
import { Impose, Sanctions } from "./sanctions";
import { admin, useMay } from "./session";

export function Reports({ id }: { id: string }): ReactNode {
  const [queue, setQueue] = useState<"open" | "resolved">("open");
  const may = useMay();
  if (id) return <OneReport id={id} />;
  return (
    <Page
      title="Reports"
      about={queue === "open" ? "The oldest comes first." : "The newest comes first."}
      actions={<Tabs of={{ open: "Open", resolved: "Resolved" }} chosen={queue} choose={setQueue} />}
    >
      <div className="card stack">
        <Paged
          name={["reports", queue]}
          fetch={(pageToken) => admin.listReports({ resolved: queue === "resolved", pageToken })}
          items={(page) => page.reports}
        >
          {(reports) => (
            <Table
              rows={reports}
              empty={queue === "open" ? "The queue is empty." : "None has been resolved yet."}
              columns={{
                Filed: (report) => <Time at={report.createdAt} />,
                About: (report) => <PlayerLink id={report.playerId} />,
                By: (report) => <PlayerLink id={report.reporterId} />,
                Game: (report) => report.game,
                Reason: (report) => (
                  <>
                    <bdi>{report.reason}</bdi>
                    <div className="muted">{report.resolution}</div>
                  </>
                ),
                Actions: (report) => may("moderator") && <a href={link("reports", report.id)}>Review</a>,
              }}
            />
          )}
        </Paged>
      </div>
    </Page>
  );
}

function OneReport({ id }: { id: string }): ReactNode {
  const query = useQuery({ queryKey: ["report", id], queryFn: () => admin.getReport({ id }) });
  return <Loaded query={query}>{(report) => <Review report={report} />}</Loaded>;
}

function Review({ report }: { report: Report }): ReactNode {
  const { id, playerId } = report;
  const player = useQuery({
    queryKey: ["player", playerId],
    queryFn: () => admin.getPlayer({ by: { case: "playerId", value: playerId } }),
  });
  const resolve = async (values: Values): Promise<void> => {
    await admin.resolveReport({ id, resolution: values.text("resolution") });
    location.hash = "#reports";
  };
  const actions = (
    <>
      <Impose kind="mute" id={playerId} />
      <Impose kind="ban" id={playerId} />
      <Action role="moderator" look="primary" label="Resolve" title="Take this report out of the queue?" run={resolve}>
        <Field label="What was decided">
          <input name="resolution" defaultValue={report.resolution} required />
        </Field>
      </Action>
    </>
  );
  return (
    <Page
      title={
        <>
          Report about <PlayerLink id={playerId} />
        </>
      }
      about={<Time at={report.createdAt} />}
      actions={actions}
    >
      <div className="card">
        <Facts
          of={{
            By: <PlayerLink id={report.reporterId} />,
            Game: report.game,
            Reason: report.reason,
            Resolution: report.resolution,
          }}
        />
      </div>
      <Card title="Messages, as they were">
        {report.messages.length === 0 && <p className="empty">This report has no messages.</p>}
        <ol className="transcript">
          {report.messages.map((message) => (
            <li key={message.id} className={message.id === report.messageId ? "reported" : undefined}>
              <div className="row">
                {message.authorId ? <PlayerLink id={message.authorId} /> : "The game"}
                <span className="muted">
                  <Time at={message.sentAt} />
                </span>
                {message.id === report.messageId && <span className="badge bad">reported</span>}
              </div>
              <p dir="auto">{message.text}</p>
              <code>{message.metadata}</code>
            </li>
          ))}
        </ol>
      </Card>
      <Loaded query={player}>{({ account }) => <Sanctions account={account!} />}</Loaded>
    </Page>
  );
}
