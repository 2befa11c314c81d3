import { useQuery } from "@tanstack/react-query";
import type { ClusterStatus, NodeStatus } from "guildhall/proto";
import type { ReactNode } from "react";
import { Chart } from "./chart";
import { Card, Loaded, Page, Table } from "./parts";
import { admin } from "./session";

const INTERVAL_MS = 2000;
const SAMPLES_MAX = 450;

type Sample = Record<"time" | "connections" | "writes" | "deliveries" | "p50" | "p99", number>;

let history: Sample[] = [];

async function sample(): Promise<{ status: ClusterStatus; history: Sample[] }> {
  const status = await admin.getClusterStatus({});
  const each = (read: (node: NodeStatus) => bigint): number[] => status.nodes.map((node) => Number(read(node)));
  const sum = (read: (node: NodeStatus) => bigint): number => each(read).reduce((total, next) => total + next, 0);
  const latest = {
    time: Date.now() / 1000,
    connections: sum((node) => node.connections),
    writes: sum((node) => node.writesPerSecond),
    deliveries: sum((node) => node.deliveriesPerSecond),
    p50: Math.max(0, ...each((node) => node.writeMicrosP50)) / 1000,
    p99: Math.max(0, ...each((node) => node.writeMicrosP99)) / 1000,
  };
  history = [...history.slice(1 - SAMPLES_MAX), latest];
  return { status, history };
}

export function Overview(): ReactNode {
  const query = useQuery({ queryKey: ["status"], queryFn: sample, refetchInterval: INTERVAL_MS });
  return (
    <Page title="Overview" about="The whole cluster, every two seconds since you opened the console.">
      <Loaded query={query}>
        {({ status, history }) => {
          const [last, series] = [
            history.at(-1)!,
            (name: keyof Sample): number[] => history.map((sample) => sample[name]),
          ];
          const rate = (title: string, name: keyof Sample): ReactNode => (
            <Chart title={title} now={last[name].toLocaleString()} data={[series("time"), series(name)]} />
          );
          return (
            <>
              <div className="pair">
                {rate("Connections", "connections")}
                {rate("Writes a second", "writes")}
                {rate("Deliveries a second", "deliveries")}
                <Chart
                  title="Write latency at the slowest router"
                  now={last.writes ? `${last.p50.toFixed(1)} ms` : "—"}
                  note={last.writes ? `median, and ${last.p99.toFixed(1)} ms at p99 (orange)` : "no writes just now"}
                  data={[series("time"), series("p50"), series("p99")]}
                />
              </div>
              <Nodes status={status} />
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}

function Nodes({ status }: { status: ClusterStatus }): ReactNode {
  const topics = status.nodes.reduce((total, node) => total + Number(node.topics), 0);
  const map = (
    <span className={status.mapChanging ? "badge warn" : "badge"}>
      Shard map {status.mapVersion}, {status.mapChanging ? "changing" : "stable"}
    </span>
  );
  return (
    <Card title="Nodes and shards" actions={map}>
      <Table
        rows={status.nodes}
        empty="No node holds a lease."
        columns={{
          Node: (node) => (
            <>
              <code>{node.id}</code>
              <div className="muted">{node.peerAddress}</div>
            </>
          ),
          Roles: (node) => node.roles.join(", "),
          State: (node) => <span className={`badge ${node.state === "serving" ? "good" : "warn"}`}>{node.state}</span>,
          Connections: (node) => node.connections.toLocaleString(),
          "Writes/s": (node) => node.writesPerSecond.toLocaleString(),
          Topics: (node) =>
            node.roles.includes("router") && (
              <>
                <meter aria-label="Share of the topics" value={Number(node.topics)} max={topics || 1} />{" "}
                {node.topics.toLocaleString()}
              </>
            ),
        }}
      />
    </Card>
  );
}
