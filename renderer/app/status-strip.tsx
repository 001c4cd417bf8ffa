import { FileText, Radio, TriangleAlert } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { inTrouble } from '#shared/health';
import type { ServerState } from '#shared/server';
import { ProblemsDialog, worstTone } from '../features/config-status/problems';
import { useServers, useSlice } from '../stores/host';
import { useT } from '../stores/language';
import { perform } from '../stores/perform';
import { Indicator } from '../ui/badge';
import { Dialog } from '../ui/dialog';
import { Spacer } from '../ui/layout';
import { Tooltip } from '../ui/tooltip';
import styles from './status-strip.module.css';

export function StatusStrip(): ReactNode {
  const t = useT();
  const servers = useServers();
  const { tools } = useSlice('catalog');
  const count = (state: ServerState): number =>
    servers.filter((server) => !inTrouble(server) && server.status.state === state).length;
  const troubled = servers.filter(inTrouble).length;
  const [connected, idle] = [count('connected'), count('idle')];
  return (
    <footer className={styles.strip}>
      <ConfigFile />
      <Spacer />
      <Gateway />
      {servers.length > 0 && (
        <>
          {troubled > 0 && <Indicator tone="warning">{t('shell:troubled', { count: troubled })}</Indicator>}
          <span>{t('shell:connected', { connected, total: servers.length })}</span>
          {idle > 0 && <span>{t('shell:idle', { idle })}</span>}
          {tools > 0 && <span>{t('tools:count', { count: tools })}</span>}
        </>
      )}
    </footer>
  );
}

function ConfigFile(): ReactNode {
  const t = useT();
  const { path, origin, problems } = useSlice('config');
  const [listing, setListing] = useState(false);
  return (
    <>
      <Tooltip text={`${path} · ${t(`shell:origin.${origin}`)}`}>
        <button
          type="button"
          className={styles.path}
          aria-label={t('shell:openPath', { path })}
          onClick={() => void perform('desktop.openConfig', {})}
        >
          <FileText />
          <span>
            <bdi>{path}</bdi>
          </span>
        </button>
      </Tooltip>
      {problems.length > 0 && (
        <button type="button" onClick={() => setListing(true)}>
          <Indicator tone={worstTone(problems)}>
            {t('shell:problems.count', { count: problems.length })}
          </Indicator>
        </button>
      )}
      {listing && <ProblemsDialog onClose={() => setListing(false)} />}
    </>
  );
}

function Gateway(): ReactNode {
  const t = useT();
  const gateway = useSlice('gateway');
  const [explaining, setExplaining] = useState(false);
  switch (gateway.state) {
    case 'off':
      return <span>{t('shell:gateway.off')}</span>;
    case 'listening':
      return (
        <Tooltip text={t('shell:gateway.copy')}>
          <button
            type="button"
            onClick={() =>
              void perform('desktop.copy', { text: gateway.url }, { text: 'shell:gateway.copied' })
            }
          >
            <Indicator tone="success" icon={Radio}>
              {gateway.url}
            </Indicator>
          </button>
        </Tooltip>
      );
    case 'failed': {
      const title = t('shell:gateway.failed', { port: gateway.port });
      return (
        <>
          <button type="button" onClick={() => setExplaining(true)}>
            <Indicator tone="danger" icon={TriangleAlert}>
              {title}
            </Indicator>
          </button>
          {explaining && (
            <Dialog title={title} onClose={() => setExplaining(false)}>
              {t(gateway.error)}
            </Dialog>
          )}
        </>
      );
    }
  }
}
