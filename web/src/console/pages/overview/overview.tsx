import type { ReactNode } from "react";
import { type Figure, type Sample, useStatus } from "../../api/status";
import { Page } from "../../parts/layout";
import { Loaded } from "../../parts/loading";
import { Chart } from "./chart";
import { Nodes } from "./nodes";

export function Overview(): ReactNode {
  return (
    <Page title="Overview" about="The whole cluster, every two seconds since you opened the console.">
      <Loaded query={useStatus()}>
        {({ cluster, history }) => (
          <>
            <Charts history={history} />
            <Nodes status={cluster} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Charts({ history }: { history: Sample[] }): ReactNode {
  const last = history.at(-1)!;
  const times = history.map((sample) => sample.time);
  const series = (figure: Figure): (number | null)[] => history.map((sample) => sample[figure] ?? null);
  const now = (figure: Figure): string => (last[figure] ?? 0).toLocaleString();
  return (
    <div className="pair">
      <Chart title="Connections" now={now("connections")} data={[times, series("connections")]} />
      <Chart
        title="Writes a second"
        now={now("writes")}
        note={`now, and a total of ${now("writesLastMinute")} in the last minute`}
        data={[times, series("writes")]}
      />
      <Chart title="Deliveries a second" now={now("deliveries")} data={[times, series("deliveries")]} />
      <Chart
        title="Write latency at the slowest router"
        now={last.p50 === undefined ? "—" : `${last.p50.toFixed(1)} ms`}
        note={
          last.p99 === undefined
            ? "no writes in the last minute"
            : `median, and ${last.p99.toFixed(1)} ms at p99 (orange)`
        }
        data={[times, series("p50"), series("p99")]}
      />
    </div>
  );
}
