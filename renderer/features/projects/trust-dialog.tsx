import type { ReactNode } from 'react';
import { quotedUnlessPlain } from '#shared/inert';
import type { ProjectReview, ReviewedServer } from '#shared/projects';
import { folderName } from '#shared/server-id';
import { sentenceOf, useT } from '../../stores/language';
import { toast } from '../../stores/toasts';
import { useAction } from '../../stores/use-action';
import { useQuery } from '../../stores/use-query';
import { Badge } from '../../ui/badge';
import { Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Fact, Facts, Stack, Text } from '../../ui/layout';
import { Card } from '../../ui/page';
import { Prompt, PromptFrame } from '../../ui/prompt';
import { Loaded } from '../../ui/states';
import { printable } from '../../ui/text';
import { ProblemList } from '../config-status/problems';

const quoted = (text: string): string => printable(quotedUnlessPlain(text));

function Lines({ label, lines }: { label: string; lines: string[] }): ReactNode {
  if (lines.length === 0) return null;
  return (
    <Fact label={label}>
      <Stack gap={2}>
        {lines.map((line, index) => (
          <Text key={index} mono>
            {line}
          </Text>
        ))}
      </Stack>
    </Fact>
  );
}

function ServerReview({ server, review }: { server: ReviewedServer; review: ProjectReview }): ReactNode {
  const t = useT();
  const { name, status, replaces, command, url, settings, variables, inheritsEnv } = server;
  const fromProject = variables.filter(({ source }) => source === 'env-file');
  const fromUser = variables.filter(({ source }) => source !== 'env-file');
  const mark = review.trust === 'changed' && status !== 'same' && (
    <Badge tone="warning">{t(`projectsPage:review.${status}`)}</Badge>
  );
  return (
    <Card title={quoted(name)} actions={mark}>
      <Facts>
        <Lines label={t('projectsPage:review.runs')} lines={command ? [command.map(quoted).join(' ')] : []} />
        <Lines label={t('projectsPage:review.connects')} lines={url === null ? [] : [quoted(url)]} />
        <Lines
          label={t('projectsPage:review.settings')}
          lines={settings.map(({ key, value }) => `${quoted(key)}: ${quoted(value)}`)}
        />
        <Lines
          label={t('projectsPage:review.fromEnv')}
          lines={fromProject.map(({ name: key, value }) => `${quoted(key)}=${quoted(value ?? '')}`)}
        />
        <Lines
          label={t('projectsPage:review.secrets')}
          lines={fromUser.map(
            ({ name: key, source }) => `${quoted(key)} · ${t(`serverSettings:source.${source ?? 'none'}`)}`,
          )}
        />
      </Facts>
      {inheritsEnv && <Text tone="warning">{t('projectsPage:review.inherits')}</Text>}
      {replaces && <Text tone="warning">{t('projectsPage:review.replaces')}</Text>}
    </Card>
  );
}

function Review({ review }: { review: ProjectReview }): ReactNode {
  const t = useT();
  const { file, envFile, servers, removed, toolsets, problems, cautions } = review;
  const usesEnv = servers.some(({ variables }) => variables.some(({ source }) => source === 'env-file'));
  return (
    <>
      <Callout tone="warning">{cautions.map((caution) => t(caution)).join(' ')}</Callout>
      <Facts>
        <Lines
          label={t('projectsPage:review.file')}
          lines={(usesEnv ? [file, envFile] : [file]).map(quoted)}
        />
        <Lines label={t('projectsPage:review.removed')} lines={removed.map(quoted)} />
        <Lines label={t('projectsPage:review.enabled')} lines={toolsets.enabled.map(quoted)} />
        <Lines label={t('projectsPage:review.disabled')} lines={toolsets.disabled.map(quoted)} />
      </Facts>
      {servers.map((server) => (
        <ServerReview key={server.name} server={server} review={review} />
      ))}
      {servers.length === 0 && <Text tone="neutral">{t('projectsPage:review.noServers')}</Text>}
      {problems.length > 0 && <ProblemList problems={problems} />}
    </>
  );
}

/** The review is read once and never swapped under the reader, so the digest that is sent is the one shown. */
export function TrustDialog({ folder, onClose }: { folder: string; onClose: () => void }): ReactNode {
  const t = useT();
  const review = useQuery('projects.review', { folder });
  const { status, run } = useAction('projects.trust');
  const name = printable(folderName(folder));
  const isTrusted = review.state === 'ready' && review.data.trust === 'trusted';

  const trust = async (digest: string): Promise<void> => {
    if ((await run({ folder, digest })).state !== 'done') return;
    toast({ text: 'projectsPage:review.done', values: { name } });
    onClose();
  };
  const answers = (
    <>
      <Button onClick={onClose}>{t(isTrusted ? 'common:done' : 'projectsPage:review.notNow')}</Button>
      {!isTrusted && (
        <Button
          variant="primary"
          disabled={review.state !== 'ready' || status.state === 'failed'}
          busy={status.state === 'running'}
          onClick={() => review.state === 'ready' && void trust(review.data.digest)}
        >
          {t('projectsPage:review.confirm')}
        </Button>
      )}
    </>
  );
  return (
    <PromptFrame wide onEscape={onClose}>
      <Prompt
        title={t(isTrusted ? 'projectsPage:review.trustedTitle' : 'projectsPage:review.title', { name })}
        shown={review.state === 'ready' ? review.data.digest : review.state}
        answers={answers}
      >
        {status.state === 'failed' ? (
          <Callout tone="danger">{t(sentenceOf(status.error))}</Callout>
        ) : (
          <Loaded query={review}>{(data) => <Review review={data} />}</Loaded>
        )}
      </Prompt>
    </PromptFrame>
  );
}
