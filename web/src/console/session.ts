// The operator's sign-in, and the cache of what the admin API has said.

import { QueryCache, QueryClient, useQuery, type UseQueryResult } from "@tanstack/react-query";
import { type Admin, Code, Endpoint, GuildhallError } from "guildhall";
import type { Operator } from "guildhall/proto";

const STORAGE_KEY = "guildhall-operator";
const ROLES = ["viewer", "moderator", "admin"] as const;

export type Role = (typeof ROLES)[number];

export const endpoint = new Endpoint(location.origin, { patienceMs: 3000 });

let current = { bearer: sessionStorage.getItem(STORAGE_KEY) ?? "", notice: "" };
const listeners = new Set<() => void>();

export let admin: Admin = endpoint.admin(current.bearer);

export const token = {
  get: (): typeof current => current,
  subscribe: (listener: () => void): (() => void) => {
    listeners.add(listener);
    return () => listeners.delete(listener);
  },
};

export function setToken(bearer: string, notice = ""): void {
  sessionStorage.setItem(STORAGE_KEY, bearer);
  [current, admin] = [{ bearer, notice }, endpoint.admin(bearer)];
  queries.clear();
  listeners.forEach((listener) => listener());
}

function onError(error: Error): void {
  if (error instanceof GuildhallError && error.code === Code.Unauthenticated) setToken("", "Your sign-in has ended.");
}

export const queries = new QueryClient({
  queryCache: new QueryCache({ onError }),
  // The SDK retries, and looking at a player is audited.
  defaultOptions: { queries: { retry: false, refetchOnWindowFocus: false, networkMode: "always" } },
});

export function useCaller(): UseQueryResult<Operator> {
  return useQuery({ queryKey: ["caller"], queryFn: () => admin.getCaller({}), staleTime: 60_000 });
}

/** Only hides what would be refused. The server decides. */
export function useMay(): (role: Role) => boolean {
  const own = ROLES.indexOf(useCaller().data?.role as Role);
  return (role) => own >= ROLES.indexOf(role);
}

export const gamesQuery = {
  queryKey: ["games"],
  queryFn: async (): Promise<string[]> => {
    const games = [];
    let pageToken = "";
    do {
      const page = await admin.listGames({ pageToken });
      games.push(...page.games.map((game) => game.id));
      pageToken = page.nextPageToken;
    } while (pageToken);
    return games;
  },
};
