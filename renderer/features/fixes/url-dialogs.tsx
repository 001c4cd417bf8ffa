import { useEffect, useEffectEvent, type ReactNode } from 'react';
import { sentenceOf, useT } from '../../stores/language';
import { useAction } from '../../stores/use-action';
import { useQuery } from '../../stores/use-query';
import { ActionButton } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { CodeBlock } from '../../ui/code-block';
import { Dialog } from '../../ui/dialog';
import { Row, Text } from '../../ui/layout';
import { Spinner } from '../../ui/spinner';
import { Loading } from '../../ui/states';
import { setKey } from './actions';
import { closeFix } from './open-fix';

interface UrlDialogProps {
  title: string;
  server: string;
  /** What is on offer, once it is known. */
  url: string | undefined;
  children: ReactNode;
}

function UrlDialog({ title, server, url, children }: UrlDialogProps): ReactNode {
  const t = useT();
  const confirm = (
    <>
      {url !== undefined && (
        <ActionButton variant="primary" action={() => setKey(server, 'url', url).then(closeFix)}>
          {t('fixes:useUrl')}
        </ActionButton>
      )}
    </>
  );
  return (
    <Dialog title={title} confirm={confirm} onClose={closeFix}>
      {children}
      {url !== undefined && <CodeBlock label={t('server:connection.url')} text={url} />}
    </Dialog>
  );
}

export function EndpointDialog({ server }: { server: string }): ReactNode {
  const t = useT();
  const { status, run } = useAction('fixes.findEndpoint');
  const search = useEffectEvent(() => void run({ name: server }));
  useEffect(() => search(), []);
  const found = status.state === 'done' ? status.result : undefined;
  return (
    <UrlDialog title={t('fixes:endpoint.title', { server })} server={server} url={found?.url}>
      {status.state === 'running' && (
        <Row>
          <Spinner />
          <Text truncate>{t('fixes:endpoint.trying', { url: status.reports.at(-1) ?? '' })}</Text>
        </Row>
      )}
      {status.state === 'failed' && <Callout tone="danger">{t(sentenceOf(status.error))}</Callout>}
      {found === null && <Callout tone="warning">{t('fixes:endpoint.none')}</Callout>}
      {found && (
        <p role="status">
          {found.tools === null
            ? t('fixes:endpoint.guarded')
            : t('fixes:endpoint.found', { count: found.tools })}
        </p>
      )}
    </UrlDialog>
  );
}

export function RedirectDialog({ server }: { server: string }): ReactNode {
  const t = useT();
  const target = useQuery('fixes.redirectTarget', { name: server });
  const url = target.state === 'ready' ? target.data : undefined;
  return (
    <UrlDialog title={t('fixes:redirect.title', { server })} server={server} url={url}>
      {target.state === 'loading' && <Loading />}
      {target.state === 'failed' && <Callout tone="danger">{t(sentenceOf(target.error))}</Callout>}
      {target.state === 'ready' && <p>{t('fixes:redirect.about')}</p>}
    </UrlDialog>
  );
}
