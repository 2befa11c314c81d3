// What the pages are made of.

import { useInfiniteQuery, useQuery, type UseQueryResult } from "@tanstack/react-query";
import { toDate } from "guildhall";
import type { ReactNode } from "react";
import { Ask, type AskProps, describe } from "../shared/forms";
import { gamesQuery, queries, type Role, useMay } from "./session";

export function link(page: string, id: string): string {
  return `#${new URLSearchParams({ [page]: id }).toString()}`;
}

export function Page({
  title,
  about,
  actions,
  children,
}: {
  title: ReactNode;
  about?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <>
      <div className="row title">
        <div className="grow">
          <h1>{title}</h1>
          {about && <p className="muted">{about}</p>}
        </div>
        <div className="row">{actions}</div>
      </div>
      {children}
    </>
  );
}

export function Card({
  title,
  actions,
  children,
}: {
  title: string;
  actions?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section className="card stack" aria-label={title}>
      <div className="row">
        <h2 className="grow">{title}</h2>
        {actions}
      </div>
      {children}
    </section>
  );
}

type Query<T> = Pick<UseQueryResult<T>, "data" | "error"> & { refetch: () => Promise<unknown> };

/** What was last loaded stays in view, under any error. */
export function Loaded<T>({ query, children }: { query: Query<T>; children: (data: T) => ReactNode }): ReactNode {
  return (
    <>
      {query.error && (
        <div className="error row" role="alert">
          <span className="grow">{describe(query.error)}</span>
          <button onClick={() => void query.refetch()}>Try again</button>
        </div>
      )}
      {query.data !== undefined
        ? children(query.data)
        : !query.error && (
            <p className="empty" role="status">
              Loading…
            </p>
          )}
    </>
  );
}

interface PagedProps<Reply, Item> {
  name: string[];
  fetch: (pageToken: string) => Promise<Reply>;
  items: (page: Reply) => Item[];
  children: (items: Item[]) => ReactNode;
}

export function Paged<Reply extends { nextPageToken: string }, Item>({
  name,
  fetch,
  items,
  children,
}: PagedProps<Reply, Item>): ReactNode {
  const query = useInfiniteQuery({
    queryKey: name,
    queryFn: ({ pageParam }) => fetch(pageParam),
    initialPageParam: "",
    getNextPageParam: (last) => last.nextPageToken || undefined,
    gcTime: 0,
  });
  return (
    <Loaded query={query}>
      {({ pages }) => (
        <>
          {children(pages.flatMap(items))}
          {query.hasNextPage && (
            <button onClick={() => void query.fetchNextPage({ cancelRefetch: false })}>
              {query.isFetchingNextPage ? "Loading…" : "Show more"}
            </button>
          )}
        </>
      )}
    </Loaded>
  );
}

interface TableProps<Row> {
  rows: Row[];
  empty: string;
  /** By heading. The one for "Actions" is not shown. */
  columns: Record<string, (row: Row) => ReactNode>;
  rowKey?: (row: Row) => string;
}

export function Table<Row>({ rows, empty, columns, rowKey }: TableProps<Row>): ReactNode {
  if (rows.length === 0) return <p className="empty">{empty}</p>;
  return (
    <table>
      <thead>
        <tr>
          {Object.keys(columns).map((heading) => (
            <th key={heading} data-label={heading}>
              <span>{heading}</span>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr key={rowKey?.(row) ?? index}>
            {Object.entries(columns).map(([heading, show]) => (
              <td key={heading} data-label={heading}>
                <div>{show(row)}</div>
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Facts({ of }: { of: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="facts">
      {Object.entries(of).map(([name, value]) => (
        <div key={name}>
          <dt className="muted">{name}</dt>
          <dd>{value || "—"}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Tabs<Key extends string>({
  of,
  chosen,
  choose,
}: {
  of: Record<Key, string>;
  chosen: Key;
  choose: (key: Key) => void;
}): ReactNode {
  const tab = (key: Key): ReactNode => (
    <button key={key} aria-pressed={key === chosen} onClick={() => choose(key)}>
      {of[key]}
    </button>
  );
  return <div className="row">{(Object.keys(of) as Key[]).map(tab)}</div>;
}

/** A change, for those whose role allows it. All that is in view is read again afterwards. */
export function Action({ role, run, ...ask }: AskProps & { role: Role }): ReactNode {
  const act: AskProps["run"] = async (values) => {
    const result = await run(values);
    await queries.invalidateQueries();
    return result;
  };
  return useMay()(role) && <Ask {...ask} run={act} />;
}

export function Secret({ what, text }: { what: string; text: string }): ReactNode {
  return (
    <>
      <p>Copy {what} now. It cannot be shown again.</p>
      <code className="secret">{text}</code>
    </>
  );
}

export function GameOptions(): ReactNode {
  return useQuery(gamesQuery).data?.map((game) => <option key={game}>{game}</option>);
}

const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

export function Time({ at }: { at: bigint }): ReactNode {
  return <time dateTime={toDate(at).toISOString()}>{TIME.format(toDate(at))}</time>;
}

/** For a `datetime-local` input. */
export function localTime(date: Date): string {
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}
