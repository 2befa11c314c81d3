import type { Campaign } from "guildhall/proto";
import { type ReactNode, useEffect } from "react";
import { Action, DialogAction } from "../actions";
import { gameName, GAMES } from "../games";
import { useDevice, usePhone } from "../hooks";
import { askShopkeeper } from "../shopkeeper";

export function Promotion({ campaign }: { campaign: Campaign }): ReactNode {
  const device = useDevice();
  const { player } = usePhone();
  useEffect(() => {
    // A view that is not counted is nothing to trouble the player with.
    player.viewPromotion(campaign.id).catch(() => {});
  }, [player, campaign.id]);
  const install = async (): Promise<void> => {
    await device.install(player, campaign);
  };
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
      <div className="choices">
        <Action look="primary" isDisabled={!GAMES[campaign.advertisedGame]} run={install}>
          Install
        </Action>
        <DialogAction
          label="No, thanks"
          submit="Dismiss"
          title="Dismiss this promotion?"
          run={() => player.dismissPromotion(campaign.id)}
        >
          <p>It stays away on all of this player's devices. Only Start over brings it back.</p>
        </DialogAction>
      </div>
    </div>
  );
}

export function Reward({ name }: { name: string }): ReactNode {
  const session = usePhone();
  return (
    <div className="offer stack">
      <p>
        Welcome! {GAMES[session.player.game]!.shopkeeper} has {name} for you.
      </p>
      <Action look="primary" run={() => askShopkeeper(session, "I came for my reward!", "claim")}>
        Claim the reward
      </Action>
    </div>
  );
}
