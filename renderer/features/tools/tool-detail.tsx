import { AppWindow } from 'lucide-react';
import { use, useMemo, type ReactNode } from 'react';
import type { CatalogTool, ToolDefinition } from '#shared/catalog';
import { isObject } from '#shared/json';
import { definitionJson, withBigInts } from '#shared/long-integers';
import { useT } from '../../stores/language';
import { navigate } from '../../stores/navigation';
import { Badge } from '../../ui/badge';
import { Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { CodeBlock, CopyButton } from '../../ui/code-block';
import { Disclosure } from '../../ui/disclosure';
import { indentJson } from '../../ui/json-text';
import { Row, Stack, Text } from '../../ui/layout';
import { PageBody } from '../../ui/page';
import { printable } from '../../ui/text';
import { toolId } from './entries';
import { Findings } from './findings';
import styles from './tools.module.css';
import { FolderToTryIn, TryIt, useTrial } from './try-it';

const LONGEST_DESCRIPTION = 4000;

export function Description({ text }: { text: unknown }): ReactNode {
  const t = useT();
  if (typeof text !== 'string' || text === '') return null;
  if (text.length > LONGEST_DESCRIPTION) return <CodeBlock label={t('tools:description')} text={text} />;
  return <p className={styles.description}>{printable(text.trim())}</p>;
}

interface ToolProps {
  /** The id of the tool's server. */
  server: string;
  tool: CatalogTool;
}

export function ToolDetail({ server, tool }: ToolProps): ReactNode {
  const t = useT();
  const { name, definition, withheld, findings, tokens, utility } = tool;
  return (
    <PageBody>
      <Stack gap={4}>
        <Row wrap>
          <h2 className={styles.title}>{printable(definition.name)}</h2>
          {utility && <Badge>{t('tools:utility')}</Badge>}
          {tool.hasApp && <Badge icon={AppWindow}>{t('tools:app.badge')}</Badge>}
          {definition.annotations?.readOnlyHint === true ? (
            <Badge>{t('tools:readOnly')}</Badge>
          ) : (
            definition.annotations?.destructiveHint === true && (
              <Badge tone="warning">{t('tools:destructive')}</Badge>
            )
          )}
          <Badge>{t('tools:tokens', { tokens })}</Badge>
        </Row>
        <Row gap={2}>
          <Text mono tone="neutral">
            {name}
          </Text>
          <CopyButton text={name} label={t('tools:copyName')} />
        </Row>
        <Description text={definition.description} />
        <Disclosure label={t('tools:definition')}>
          <Definition value={definition} />
        </Disclosure>
      </Stack>
      <Findings findings={findings} />
      {withheld ? (
        <Callout
          title={t('tools:withheld.title')}
          actions={
            withheld === 'held' && (
              <Button small onClick={() => navigate({ page: 'refresh' })}>
                {t('tools:withheld.review')}
              </Button>
            )
          }
        >
          {t(`tools:withheld.why.${utility && withheld === 'filtered' ? 'utility' : withheld}`)}
        </Callout>
      ) : (
        <TryTool server={server} tool={tool} />
      )}
    </PageBody>
  );
}

function TryTool({ server, tool }: ToolProps): ReactNode {
  const t = useT();
  const folder = use(FolderToTryIn);
  const trial = useTrial({ server, part: toolId(tool) }, 'tools.call');
  const { inputSchema, longIntegers } = tool.definition;
  const schema = useMemo(
    () => withBigInts(inputSchema, isObject(longIntegers) && longIntegers.inputSchema),
    [inputSchema, longIntegers],
  );
  return (
    <>
      {tool.hasApp && <Callout icon={AppWindow}>{t('tools:app.notRun')}</Callout>}
      <TryIt
        isTool
        trial={trial}
        schema={schema}
        onSubmit={(argumentsJson) => trial.run({ name: tool.name, argumentsJson, folder })}
      />
    </>
  );
}

function Definition({ value }: { value: ToolDefinition }): ReactNode {
  const t = useT();
  return <CodeBlock label={t('tools:definition')} text={indentJson(definitionJson(value))} />;
}
