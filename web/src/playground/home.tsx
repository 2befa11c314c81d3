import type { Campaign } from "guildhall/proto";
import { type ReactNode, useEffect, useState } from "react";
import { Ask } from "../shared/forms";
import { usePhone } from "./context";
import { gameName, GAMES, SHOPKEEPER } from "./games";
import { tick } from "./guide";
import { useView } from "./store";

export function Home(): ReactNode {
  const { player, live, device } = usePhone();
  const me = useView(live.person(player.id));
  const promotions = useView(live.promotions);
  const installed = useView(device.installed);
  const keys = me?.presence[player.game];
  const { invisible } = useView(live.settings);
  const choose = (build: string): void => device.act(player.setPresence({ build }).then(() => tick("Change a build")));
  const claim = async (): Promise<void> => {
    const shop = await player.openDirect((await player.findByHandle(SHOPKEEPER)).playerId);
    await shop.send("I came for my reward!", { metadata: "claim" });
    await live.person(player.id).until((me) => me?.presence[player.game]?.reward);
    tick("Claim a promotion");
  };
  return (
    <>
      <div className="hero">
        <span className="avatar" aria-hidden>
          {me?.avatar}
        </span>
        <h3>
          <bdi>{me?.displayName}</bdi>
        </h3>
        <p className="muted">
          on phone {installed.phoneNumber}
          {keys?.reward && `, with ${keys.reward}`}
        </p>
      </div>
      <div className="choices" role="group" aria-label="Build">
        {GAMES[player.game]!.builds.map((build) => (
          <button key={build} aria-pressed={build === keys?.build} onClick={() => choose(build)}>
            {build}
          </button>
        ))}
      </div>
      {promotions.map((campaign) => (
        <Promotion key={campaign.id} campaign={campaign} />
      ))}
      {installed.owedReward && player.game !== Object.keys(installed.secrets)[0] && !keys?.reward && (
        <div className="offer stack">
          <p>
            Welcome! {SHOPKEEPER} has {installed.owedReward} for you.
          </p>
          <button className="primary" onClick={() => device.act(claim())}>
            Claim the reward
          </button>
        </div>
      )}
      <div className="choices">
        <button aria-pressed={invisible} onClick={() => device.act(player.updateSettings({ invisible: !invisible }))}>
          Appear offline
        </button>
        {Object.keys(installed.secrets).map(
          (game) =>
            game !== player.game && (
              <button key={game} onClick={() => device.act(device.open(game))}>
                Open {gameName(game)}
              </button>
            ),
        )}
      </div>
    </>
  );
}

function Promotion({ campaign }: { campaign: Campaign }): ReactNode {
  const { player, device } = usePhone();
  const [isInstalling, setInstalling] = useState(false);
  const install = (): void => {
    setInstalling(true);
    device.act(device.follow(player, campaign).finally(() => setInstalling(false)));
  };
  useEffect(() => void player.viewPromotion(campaign.id).catch(() => {}), [player, campaign.id]);
  return (
    <div className="offer stack">
      <div>
        <h3>
          <bdi>{campaign.title}</bdi>
        </h3>
        <p className="muted">
          Play {gameName(campaign.advertisedGame)}
          {campaign.reward && `, and get ${campaign.reward}`}.
        </p>
      </div>
      <div className="row">
        <button className="primary grow" disabled={isInstalling || !GAMES[campaign.advertisedGame]} onClick={install}>
          Install
        </button>
        <Ask
          label="No, thanks"
          submit="Dismiss"
          title="Dismiss this promotion?"
          run={() => player.dismissPromotion(campaign.id)}
        >
          <p>It stays away on all of this player's devices. Only Start over brings it back.</p>
        </Ask>
      </div>
    </div>
  );
}
