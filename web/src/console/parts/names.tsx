// How players and staff are named, on every page.

import { useQuery } from "@tanstack/react-query";
import type { Card } from "guildhall/proto";
import type { ReactNode } from "react";
import { usePlayer } from "../api/reads";
import { admin } from "../api/session";
import { link } from "../shell/route";

const CARDS_MAX = 100;
const CARD_AGE_MAX_MS = 60_000;
const SHORT_ID_LENGTH = 6;

let batch: { ids: string[]; cards: Promise<Record<string, Card>> } | undefined;

/** The cards that one render asks for share a call. */
async function readCard(id: string): Promise<Card | null> {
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

function useCard(id: string): Card | undefined {
  const timing = { staleTime: CARD_AGE_MAX_MS, refetchInterval: CARD_AGE_MAX_MS };
  const { data: card } = useQuery({ queryKey: ["card", id], queryFn: () => readCard(id), ...timing });
  // A closed account's card is empty. Its details have the name, but reading those is noted in the audit log.
  const { data: details } = usePlayer(id, { isWanted: false });
  return details?.deletion?.state === "scheduled" ? details.account!.card : (card ?? undefined);
}

export function nameOn(card?: Card): string {
  return card?.displayName.trim() || card?.handle || "Unnamed player";
}

/** Display names are not unique, so the handle or the end of the id follows each one. */
function Tag({ id, card }: { id: string; card?: Card }): ReactNode {
  return <bdi className="tag">{card?.handle ? `@${card.handle}` : `…${id.slice(-SHORT_ID_LENGTH)}`}</bdi>;
}

interface PlayerProps {
  id: string;
  /** Give this for an account that may be closed, unless the page has read it with `usePlayer`. */
  card?: Card;
}

export function PlayerName({ id, card: given }: PlayerProps): ReactNode {
  const current = useCard(id);
  const card = given ?? current;
  return (
    <>
      <bdi>{card ? nameOn(card) : "Player"}</bdi> <Tag id={id} card={card} />
    </>
  );
}

export function PlayerLink({ id, card }: PlayerProps): ReactNode {
  if (!id) return null;
  return (
    <a className="player" href={link("players", id)}>
      <PlayerName id={id} card={card} />
    </a>
  );
}

/** Returns an audit event's actor in words. */
export function actorInWords(actor: string): string {
  if (actor.startsWith("operator:")) return actor.slice("operator:".length);
  if (actor.startsWith("game:")) return `The server of ${actor.slice("game:".length)}`;
  return { admin: "The admin key", player: "The player", guildhall: "Guildhall" }[actor] ?? actor;
}

/** Turns a name such as `way_in_linked` into words. */
export function inWords(name: string): string {
  return name.replaceAll("_", " ");
}
