import { createContext, type ReactNode, use, useEffect, useState } from "react";
import type { Device, Session } from "./device";
import { useView } from "./store";

export type Screen = { tab: "Home" | "Friends" | "Party" } | { tab: "Chat"; roomId?: string };

interface Phone extends Session {
  device: Device;
  neighbour: Device;
  show: (screen: Screen) => void;
}

export const PhoneContext = createContext<Phone | undefined>(undefined);

export function usePhone(): Phone {
  return use(PhoneContext)!;
}

/** Friends' and teammates' names are live. Anyone else's is asked for. */
export function Name({ id }: { id: string }): ReactNode {
  const { player, live } = usePhone();
  const known = useView(live.person(id))?.displayName;
  const [fetched, setFetched] = useState<string>();
  useEffect(() => {
    if (id && known === undefined)
      player.cards([id]).then(
        (cards) => setFetched(cards[id]?.displayName ?? ""),
        () => setFetched(""),
      );
  }, [player, id, known]);
  return <bdi>{id ? (known ?? fetched ?? "…") || "Someone" : "The game"}</bdi>;
}
