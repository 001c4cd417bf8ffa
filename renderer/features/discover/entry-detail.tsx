import { Download, KeyRound } from 'lucide-react';
import type { ReactNode } from 'react';
import type { InstallField } from '#shared/install';
import { OFFICIAL_REGISTRY, type EntryPreview, type RegistryResult } from '#shared/registry';
import { serverTitle } from '#shared/server-id';
import { useT } from '../../stores/language';
import { openServer } from '../../stores/navigation';
import { useQuery } from '../../stores/use-query';
import { Badge } from '../../ui/badge';
import { Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { CodeBlock, CopyButton } from '../../ui/code-block';
import { Fact, Facts, Row, Spacer, Stack, Text } from '../../ui/layout';
import { PageBody, Section } from '../../ui/page';
import { Loaded } from '../../ui/states';
import { printable } from '../../ui/text';
import { describeEntry } from '../add-server/describe-entry';
import { openInstall } from '../install/install-dialog';
import styles from './discover.module.css';
import { EntryMarks, PublisherName, titleOf } from './entry-marks';

export function EntryDetail({ result, source }: { result: RegistryResult; source: string }): ReactNode {
  const t = useT();
  const { name, version, description, publisher, deprecated, statusMessage, installedAs } = result;
  const preview = useQuery('registry.preview', { name }, version);
  const known = preview.state === 'ready' ? preview.data : null;
  const refusal = known && 'refusal' in known.way ? known.way.refusal : null;
  const proof = source === OFFICIAL_REGISTRY ? publisher.kind : 'unchecked';
  return (
    <PageBody>
      <Stack gap={6}>
        <Row>
          <h2 className={styles.title}>{titleOf(result)}</h2>
          <EntryMarks result={result} />
          <Spacer />
          {installedAs !== null && (
            <Button title={serverTitle(installedAs)} onClick={() => openServer(installedAs)}>
              {t('discover:show')}
            </Button>
          )}
          {!refusal && (
            <Button
              variant={installedAs === null ? 'primary' : 'default'}
              icon={Download}
              onClick={() => openInstall(name)}
            >
              {t('discover:install')}
            </Button>
          )}
        </Row>
        <p className={styles.prose}>{description}</p>
      </Stack>
      {refusal && (
        <Callout tone="warning" title={t('discover:runs.refused')}>
          {t(refusal)}
        </Callout>
      )}
      {deprecated && (
        <Callout tone="warning" title={t('discover:deprecatedBy')}>
          {statusMessage}
        </Callout>
      )}
      <Facts>
        <Fact label={t('discover:publisher.label')}>
          <PublisherName result={result} whole />
          <Text small tone="neutral">
            {t(`discover:publisher.${proof}`, { host: new URL(source).host })}
          </Text>
        </Fact>
        <Fact label={t('discover:name')}>
          <Row gap={2}>
            <Text mono>{name}</Text>
            <CopyButton text={name} />
          </Row>
        </Fact>
        <Fact label={t('discover:version')}>{version}</Fact>
        {known?.repository && (
          <Fact label={t('discover:repository')}>
            <Text mono>{known.repository}</Text>
          </Fact>
        )}
      </Facts>
      <Loaded query={preview}>{({ way }) => <Way way={way} />}</Loaded>
    </PageBody>
  );
}

function Way({ way }: Pick<EntryPreview, 'way'>): ReactNode {
  const t = useT();
  if ('refusal' in way) return null;
  const { entry, fields, cautions, otherKinds } = way;
  const { target, details } = describeEntry(entry);
  const isRemote = entry.url !== undefined;
  const noFields = t(isRemote ? 'discover:asks.maybeSignIn' : 'discover:asks.nothing');
  return (
    <>
      <Section
        title={t('discover:runs.title')}
        description={t(isRemote ? 'discover:runs.remote' : 'discover:runs.local')}
      >
        <CodeBlock label={t('discover:runs.title')} text={[target, ...details].join('\n')} />
        {cautions.map((caution, index) => (
          <Callout key={index} tone="warning">
            {t(caution)}
          </Callout>
        ))}
        {otherKinds.length > 0 && (
          <Text small tone="neutral">
            {t('discover:runs.others', { kinds: otherKinds.join(', ') })}
          </Text>
        )}
      </Section>
      <Section title={t('discover:asks.title')} description={fields.length > 0 ? undefined : noFields}>
        {fields.length > 0 && (
          <ul className={styles.fields}>
            {fields.map((field) => (
              <Asked key={field.name} field={field} />
            ))}
          </ul>
        )}
      </Section>
    </>
  );
}

function Asked({ field: { name, description, required, secret } }: { field: InstallField }): ReactNode {
  const t = useT();
  return (
    <li>
      <Row gap={6} wrap>
        <Text mono>{printable(name)}</Text>
        {required && (
          <Text small tone="neutral">
            {t('common:required')}
          </Text>
        )}
        {secret && <Badge icon={KeyRound}>{t('installServer:secret')}</Badge>}
      </Row>
      <Text small tone="neutral">
        {printable(description.slice(0, 500))}
      </Text>
    </li>
  );
}
