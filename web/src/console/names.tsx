import { useQuery } from "@tanstack/react-query";
import type { Card } from "guildhall/proto";
import type { ReactNode } from "react";
import { link } from "./parts";
import { admin } from "./session";

const CARDS_MAX = 100;

let batch: { ids: string[]; cards: Promise<Record<string, Card>> } | undefined;

/** Those asked for in one render share a call. */
async function card(id: string): Promise<Card | null> {
  if (!batch || batch.ids.length === CARDS_MAX) {
    const ids: string[] = [];
    const cards = new Promise((later) => setTimeout(later)).then(async () => {
      if (batch?.ids === ids) batch = undefined;
      return (await admin.getCards({ playerIds: ids })).cards;
    });
    batch = { ids, cards };
  }
  batch.ids.push(id);
  return (await batch.cards)[id] ?? null;
}

export function Named({ id, card }: { id: string; card?: Card | null }): ReactNode {
  const name = card?.displayName.trim() || card?.handle;
  return <a href={link("players", id)}>{name ? <bdi>{name}</bdi> : <code>{id}</code>}</a>;
}

export function PlayerLink({ id }: { id: string }): ReactNode {
  const query = useQuery({ queryKey: ["card", id], queryFn: () => card(id), staleTime: 60_000, enabled: !!id });
  return id && <Named id={id} card={query.data} />;
}
