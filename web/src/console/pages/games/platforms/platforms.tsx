import { useQuery } from "@tanstack/react-query";
import type { GetPlatformResponse, PlatformSettings } from "guildhall/proto";
import type { ReactNode } from "react";
import { admin } from "../../../api/session";
import { type Draft, type FieldSpecs, toLines } from "../../../editing/draft";
import { type Change, Edit, type Source } from "../../../editing/edit";
import { Summary } from "../../../editing/summary";
import { Badge, Card } from "../../../parts/layout";
import { Loaded } from "../../../parts/loading";
import { CheckCredentials, TestPush } from "./checks";
import { fieldsOf, hasSecret, type Service, SERVICES, settingsOf } from "./services";

export function Platforms({ game }: { game: string }): ReactNode {
  const reload = (): Promise<GetPlatformResponse> => admin.getPlatform({ game });
  const query = useQuery({ queryKey: ["platforms", game], queryFn: reload });
  return (
    <>
      <div className="row end">
        <CheckCredentials game={game} />
        <TestPush game={game} />
      </div>
      <Loaded query={query}>
        {(value) =>
          SERVICES.map((service) => (
            <ServiceCard key={service.id} game={game} service={service} source={{ value, reload, covers }} />
          ))
        }
      </Loaded>
    </>
  );
}

function covers({ settings }: GetPlatformResponse): FieldSpecs {
  const names = SERVICES.filter(({ field }) => settings?.[field]).map(({ name }) => name);
  return { services: { label: "Services", kind: "lines", value: toLines(names) } };
}

/** Returns the settings that have a value, with those that the server has worked out. */
function shownOf(service: Service, settings: PlatformSettings): FieldSpecs {
  const fields = fieldsOf(service, settings);
  if (service.field === "fcm") fields.projectId = { label: "Project", value: settings.fcm!.projectId };
  if (service.field === "webPush") fields.publicKey = { label: "Public key", value: settings.webPush!.publicKey };
  return Object.fromEntries(Object.entries(fields).filter(([, field]) => field.value));
}

interface ServiceCardProps {
  game: string;
  service: Service;
  source: Source<GetPlatformResponse>;
}

function ServiceCard({ game, service, source }: ServiceCardProps): ReactNode {
  const { settings } = source.value;
  const isOn = settings?.[service.field] !== undefined;
  const save = async (draft: Draft, { base }: Change<GetPlatformResponse>): Promise<void> => {
    await admin.putPlatform({ game, [service.field]: settingsOf(service, draft), ifVersion: base.version });
  };
  // Keys are never sent to the console, so a conflict cannot show whether one has changed.
  const warn = (_: unknown, { base, isAfterConflict }: Change<GetPlatformResponse>): string | undefined =>
    isAfterConflict && hasSecret(service) && base.settings?.[service.field]
      ? "Your colleague may have replaced the key. Saving stores the key that you typed, in place of theirs."
      : undefined;
  const turnOff = async (_: unknown, { base }: Change<GetPlatformResponse>): Promise<void> => {
    await admin.putPlatform({ game, remove: [service.id], ifVersion: base.version });
  };
  const about = (
    <>
      <Badge tone={isOn ? "good" : "plain"}>{isOn ? "on" : "off"}</Badge> {service.purpose}
    </>
  );
  const name = `${service.name} for ${game}`;
  const actions = (
    <>
      <Edit
        needs="administer"
        label={isOn ? "Edit" : "Set up"}
        submit="Save"
        title={name}
        source={source}
        fields={(value) => fieldsOf(service, value.settings)}
        warn={warn}
        save={save}
      />
      {isOn && (
        <Edit
          needs="administer"
          look="danger"
          label="Turn off"
          title={`Turn off ${name}?`}
          source={source}
          save={turnOff}
        >
          <p>It stops working for every player at once, and its keys are forgotten.</p>
        </Edit>
      )}
    </>
  );
  return (
    <Card title={service.name} about={about} actions={actions}>
      {isOn && <Summary fields={shownOf(service, settings)} />}
    </Card>
  );
}
