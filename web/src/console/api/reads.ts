// Reads that several pages share.

import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import type { Game, GameSettings, PlayerDetails } from "guildhall/proto";
import { admin } from "./session";

export async function allPages<Page extends { nextPageToken: string }>(
  fetch: (pageToken: string) => Promise<Page>,
): Promise<Page[]> {
  const pages = [];
  let pageToken = "";
  do {
    const page = await fetch(pageToken);
    pages.push(page);
    pageToken = page.nextPageToken;
  } while (pageToken);
  return pages;
}

export async function readGames(): Promise<Game[]> {
  const pages = await allPages((pageToken) => admin.listGames({ pageToken }));
  return pages.flatMap((page) => page.games);
}

const gamesQuery = { queryKey: ["games"], queryFn: readGames };

/** The console's frame calls this once, so that every form can offer the games at once. */
export function useGamesPolling(): UseQueryResult<Game[]> {
  return useQuery(gamesQuery);
}

export function useGames(): UseQueryResult<Game[]> {
  return useQuery({ ...gamesQuery, enabled: false });
}

export function useGameIds(): string[] {
  return useGames().data?.map((game) => game.id) ?? [];
}

export function useGameSettings(game: string): UseQueryResult<GameSettings> {
  return useQuery({ queryKey: ["settings", game], queryFn: () => admin.getGameSettings({ game }) });
}

export function readPlayer(id: string): Promise<PlayerDetails> {
  return admin.getPlayer({ by: { case: "playerId", value: id } });
}

/** With `isWanted` false, this reads nothing, and returns only what another part of the page has read. */
export function usePlayer(id: string, { isWanted = true } = {}): UseQueryResult<PlayerDetails> {
  return useQuery({ queryKey: ["player", id], queryFn: () => readPlayer(id), enabled: isWanted });
}
