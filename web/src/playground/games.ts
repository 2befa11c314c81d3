// What `guildhall serve --demo` has set up.

export interface Game {
  name: string;
  icon: string;
  builds: string[];
}

export const GAMES: Record<string, Game> = {
  "comet-clash": { name: "Comet Clash", icon: "☄️", builds: ["Interceptor", "Bulwark", "Starweaver"] },
  "turnip-valley": { name: "Turnip Valley", icon: "🌱", builds: ["Beekeeper", "Angler", "Baker"] },
};

export const BOTS = ["Pixel", "Moss", "Juno"];
/** It stands in for the game's own server, which claims rewards. */
export const SHOPKEEPER = "Juno";

export function gameName(id: string): string {
  return GAMES[id]?.name ?? id;
}
