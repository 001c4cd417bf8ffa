import { UriTemplate } from '@modelcontextprotocol/sdk/shared/uriTemplate.js';
import { use, useEffect, useEffectEvent, useMemo, useRef, useState, type ReactNode } from 'react';
import type { PromptDefinition } from '#shared/catalog';
import type { InputOf } from '#shared/contract/index';
import { isList, isObject, type JsonObject } from '#shared/json';
import { client } from '../../stores/client';
import { useT } from '../../stores/language';
import { toastError } from '../../stores/toasts';
import { Checkbox } from '../../ui/field';
import { Stack, Text } from '../../ui/layout';
import { PageBody } from '../../ui/page';
import type { Suggest } from '../../ui/schema-form/suggestions';
import { printable } from '../../ui/text';
import type { Entry } from './entries';
import { Description } from './tool-detail';
import styles from './tools.module.css';
import { FolderToTryIn, TryIt, useTrial } from './try-it';

type Offer = Exclude<Entry, { type: 'tool' }>;
type Values = Record<string, string>;

/** How an offer is asked for. `ref` names it in a request for completions. */
interface Asking extends Pick<InputOf<'servers.request'>, 'feature' | 'method'> {
  schema: JsonObject;
  ref: JsonObject | null;
  paramsOf: (values: Values) => JsonObject;
}

const READ = { feature: 'resources', method: 'resources/read' } as const;

function schemaOf(parameters: JsonObject[]): JsonObject {
  return {
    properties: Object.fromEntries(
      parameters.map(({ name, description }) => [String(name), { type: 'string', description }]),
    ),
    required: parameters.filter(({ required }) => required === true).map(({ name }) => name),
  };
}

function askingForPrompt({ name, arguments: parameters }: PromptDefinition): Asking {
  return {
    feature: 'prompts',
    method: 'prompts/get',
    schema: schemaOf(isList(parameters) ? parameters.filter(isObject) : []),
    ref: { type: 'ref/prompt', name },
    paramsOf: (values) => ({ name, arguments: values }),
  };
}

function askingForUri(uri: string): Asking {
  const properties = { uri: { type: 'string', title: 'URI', default: uri } };
  return { ...READ, schema: { properties, required: ['uri'] }, ref: null, paramsOf: (values) => values };
}

function askingForTemplate(uri: string): Asking {
  try {
    const template = new UriTemplate(uri);
    const schema = schemaOf(template.variableNames.map((name) => ({ name })));
    const ref = { type: 'ref/resource', uri };
    return { ...READ, schema, ref, paramsOf: (values) => ({ uri: template.expand(values) }) };
  } catch {
    // A template that cannot be read can still be filled in by hand.
    return askingForUri(uri);
  }
}

function askingFor(offer: Offer): Asking {
  if (offer.type === 'prompt') return askingForPrompt(offer.prompt);
  return offer.type === 'template' ? askingForTemplate(offer.uri) : askingForUri(offer.uri);
}

/** The form has only texts. */
function valuesIn(json: string): Values {
  const values: unknown = JSON.parse(json);
  const entries = isObject(values) ? Object.entries(values) : [];
  return Object.fromEntries(entries.map(([name, value]) => [name, String(value)]));
}

function completionsIn(json: string): string[] {
  const result: unknown = JSON.parse(json);
  const values = isObject(result) && isObject(result.completion) ? result.completion.values : [];
  return isList(values) ? values.filter((value) => typeof value === 'string') : [];
}

interface OfferDetailProps {
  server: string;
  offer: Offer;
  capabilities: JsonObject;
}

/** A resource, a template or a prompt, read through its own method. */
export function OfferDetail({ server: name, offer, capabilities }: OfferDetailProps): ReactNode {
  const t = useT();
  const folder = use(FolderToTryIn);
  const { feature, method, schema, ref, paramsOf } = useMemo(() => askingFor(offer), [offer]);
  const trial = useTrial({ server: name, part: offer.id }, 'servers.request');
  const [lastRead, setLastRead] = useState<JsonObject>();
  const read = (params: JsonObject): void => {
    setLastRead(params);
    trial.run({ name, folder, feature, method, params });
  };
  const suggest: Suggest = async (field, json, signal) => {
    const { [field]: value = '', ...others } = valuesIn(json);
    const params = { ref, argument: { name: field, value }, context: { arguments: others } };
    const request = { name, folder, feature, method: 'completion/complete', params } as const;
    return completionsIn((await client.call('servers.request', request, { signal })).json);
  };
  const canSubscribe = isObject(capabilities.resources) && capabilities.resources.subscribe === true;

  return (
    <PageBody>
      <Stack gap={4}>
        <h2 className={styles.title}>{printable(offer.name)}</h2>
        {offer.type === 'template' && (
          <Text mono tone="neutral">
            {printable(offer.uri)}
          </Text>
        )}
        <Description text={offer.description} />
      </Stack>
      <TryIt
        trial={trial}
        schema={schema}
        suggest={ref && capabilities.completions ? suggest : undefined}
        onSubmit={(json) => read(paramsOf(valuesIn(json)))}
      >
        {canSubscribe && typeof lastRead?.uri === 'string' && (
          <Subscription
            server={name}
            uri={lastRead.uri}
            isReading={trial.status.state === 'running'}
            onUpdated={() => read(lastRead)}
          >
            {t('tools:subscribe')}
          </Subscription>
        )}
      </TryIt>
    </PageBody>
  );
}

interface SubscriptionProps {
  server: string;
  uri: string;
  isReading: boolean;
  onUpdated: () => void;
  children: ReactNode;
}

function Subscription({ server: name, uri, isReading, onUpdated, children }: SubscriptionProps): ReactNode {
  const folder = use(FolderToTryIn);
  const [isOn, setOn] = useState(false);
  const [updates, setUpdates] = useState(0);
  useEffect(() => {
    if (!isOn) return;
    const controller = new AbortController();
    const { signal } = controller;
    const onProgress = (): void => setUpdates((before) => before + 1);
    void client
      .call('resources.watch', { name, folder, uri }, { signal, onProgress })
      .catch((error: unknown) => signal.aborted || toastError(error))
      .then(() => signal.aborted || setOn(false));
    return () => controller.abort();
  }, [isOn, name, folder, uri]);

  // An update waits for the read that is under way, which it would otherwise cancel.
  const handled = useRef(0);
  const readAgain = useEffectEvent(onUpdated);
  useEffect(() => {
    if (isReading || handled.current === updates) return;
    handled.current = updates;
    readAgain();
  }, [isReading, updates]);

  return (
    <Checkbox checked={isOn} onChange={setOn}>
      {children}
    </Checkbox>
  );
}
