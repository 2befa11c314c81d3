import type { GameSettings } from "guildhall/proto";
import type { ReactNode } from "react";
import { useGameSettings } from "../../../api/reads";
import { admin } from "../../../api/session";
import { type Draft, type FieldSpecs, missingFrom } from "../../../editing/draft";
import { type Change, Edit, type Source } from "../../../editing/edit";
import { Summary } from "../../../editing/summary";
import { Card } from "../../../parts/layout";
import { Loaded } from "../../../parts/loading";
import { chatFields, clientFields, parseSetting, teamFields } from "./fields";
import { TeamRulesCard } from "./team-rules";

export function Settings({ game }: { game: string }): ReactNode {
  return (
    <Loaded query={useGameSettings(game)}>
      {(settings) => {
        const source = { value: settings, reload: () => admin.getGameSettings({ game }), covers };
        return (
          <>
            <SettingsCard title="Chat" source={source} fields={chatFields} />
            <SettingsCard title="Clients" source={source} fields={clientFields} />
            <SettingsCard title="Teams" source={source} fields={teamFields} />
            {settings.teamKinds.map(({ name }) => (
              <TeamRulesCard key={name} kind={name} source={source} />
            ))}
          </>
        );
      }}
    </Loaded>
  );
}

function covers(settings: GameSettings): FieldSpecs {
  return { ...chatFields(settings), ...clientFields(settings), ...teamFields(settings) };
}

async function save(draft: Draft, { base, changed }: Change<GameSettings>): Promise<void> {
  // An empty mask would reset every setting.
  if (changed.length === 0) return;
  const settings = Object.fromEntries(changed.map((name) => [name, parseSetting(name, draft[name]!)]));
  await admin.putGameSettings({ ...settings, game: base.game, updateMask: changed, ifVersion: base.version });
}

function warnOfLostKinds(draft: Draft, { base, changed }: Change<GameSettings>): string | undefined {
  // An empty list needs no warning, because it is refused.
  if (!changed.includes("teamKinds") || !draft.teamKinds) return undefined;
  const lost = missingFrom(draft.teamKinds, teamFields(base).teamKinds!.value);
  if (lost.length === 0) return undefined;
  return `This removes or changes ${lost.join(" and ")}. Teams of a removed kind remain, but can no longer be searched for or created.`;
}

interface SettingsCardProps {
  title: string;
  source: Source<GameSettings>;
  fields: (settings: GameSettings) => FieldSpecs;
}

function SettingsCard({ title, source, fields }: SettingsCardProps): ReactNode {
  const edit = (
    <Edit
      needs="administer"
      label="Edit"
      submit="Save"
      title={`${title} in ${source.value.game}`}
      source={source}
      fields={fields}
      warn={warnOfLostKinds}
      save={save}
    />
  );
  return (
    <Card title={title} actions={edit}>
      <Summary fields={fields(source.value)} />
    </Card>
  );
}
