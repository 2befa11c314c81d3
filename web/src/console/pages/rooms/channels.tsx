import { useQuery } from "@tanstack/react-query";
import type { Channel } from "guildhall/proto";
import type { ReactNode } from "react";
import type { Values } from "../../../shared/forms";
import { admin } from "../../api/session";
import { Action } from "../../editing/action";
import type { FieldSpec } from "../../editing/draft";
import { Inputs } from "../../editing/inputs";
import { Loaded } from "../../parts/loading";
import { Table } from "../../parts/table";
import { link, navigate } from "../../shell/route";
import { PageWithGamePicker } from "./game-picker";

export function Channels(): ReactNode {
  return (
    <PageWithGamePicker title="Channels" about="The public rooms that a game's server has made.">
      {(game) => <ChannelList key={game} game={game} />}
    </PageWithGamePicker>
  );
}

function ChannelList({ game }: { game: string }): ReactNode {
  const query = useQuery({ queryKey: ["channels", game], queryFn: () => admin.listGameChannels({ game }) });
  return (
    <div className="card stack">
      <Loaded query={query}>
        {({ channels }) => (
          <Table
            rows={channels}
            rowKey={(channel) => channel.id}
            empty="This game has no channel."
            columns={{
              Channel: (channel) => (
                <a href={link("rooms", channel.id)}>
                  <bdi>{channel.name || channel.key}</bdi>
                </a>
              ),
              Key: (channel) => <code>{channel.key}</code>,
              Language: (channel) => channel.language || "—",
              Seats: (channel) => (channel.capacity ? `${channel.capacity} in each instance` : "No limit"),
              Instances: (channel) => channel.instances,
              Actions: (channel) => channel.instances > 1 && <OpenInstance channel={channel} />,
            }}
          />
        )}
      </Loaded>
    </div>
  );
}

function OpenInstance({ channel }: { channel: Channel }): ReactNode {
  const open = async (values: Values): Promise<void> => {
    const { room } = await admin.getRoom({ roomId: channel.id, instance: Number(values.text("instance")) });
    navigate(link("rooms", room!.id));
  };
  const instance: FieldSpec = {
    label: "Instance",
    hint: `From 1 to ${channel.instances}.`,
    kind: "number",
    min: 1,
    max: channel.instances,
    value: "1",
    required: true,
  };
  const title = `View an instance of ${channel.name || channel.key}`;
  return (
    <Action needs="view" label="View an instance" submit="View" title={title} run={open}>
      <Inputs fields={{ instance }} />
    </Action>
  );
}
