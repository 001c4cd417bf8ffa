import type { ReactNode } from 'react';
import type { CatalogTool, PromptDefinition } from '#shared/catalog';
import { isList, isObject, type JsonObject } from '#shared/json';
import { useT } from '../../stores/language';
import { Callout } from '../../ui/callout';
import { Stack } from '../../ui/layout';
import { PageBody } from '../../ui/page';
import { printable } from '../../ui/text';
import type { Entry } from './entries';
import { Description } from './tool-detail';
import styles from './tools.module.css';
import { TryIt } from './try-it';

interface OfferDetailProps {
  entry: Exclude<Entry, { type: 'tool' }>;
  tools: CatalogTool[];
}

/** A resource or a prompt, tried through the utility tool that an agent would use. */
export function OfferDetail({ entry, tools }: OfferDetailProps): ReactNode {
  const t = useT();
  const needed = entry.type === 'prompt' ? 'get_prompt' : 'read_resource';
  const tool = tools.find(({ utility, withheld }) => utility === needed && !withheld);

  const form = (name: string): ReactNode => {
    if (entry.type === 'prompt')
      return (
        <TryIt
          tool={name}
          schema={promptSchema(entry.prompt)}
          wrap={(json) => `{"name":${JSON.stringify(entry.name)},"arguments":${json}}`}
        />
      );
    const description = entry.type === 'template' ? t('tools:fillTemplate') : undefined;
    return (
      <TryIt
        tool={name}
        schema={{
          properties: { uri: { type: 'string', title: 'URI', default: entry.uri, description } },
          required: ['uri'],
        }}
      />
    );
  };

  return (
    <PageBody>
      <Stack gap={4}>
        <h2 className={styles.title}>{printable(entry.name)}</h2>
        <Description text={entry.description} />
      </Stack>
      {tool ? (
        form(tool.name)
      ) : (
        <Callout>
          {t('tools:noUtility', { key: entry.type === 'prompt' ? 'tools.prompts' : 'tools.resources' })}
        </Callout>
      )}
    </PageBody>
  );
}

function promptSchema(prompt: PromptDefinition): JsonObject {
  const parameters = (isList(prompt.arguments) ? prompt.arguments : []).filter(isObject);
  return {
    properties: Object.fromEntries(
      parameters.map(({ name, description }) => [String(name), { type: 'string', description }]),
    ),
    required: parameters.filter(({ required }) => required === true).map(({ name }) => name),
  };
}
