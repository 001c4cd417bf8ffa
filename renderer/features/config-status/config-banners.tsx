import { FlaskConical } from 'lucide-react';
import type { ReactNode } from 'react';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { perform } from '../../stores/perform';
import { ActionButton } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { LineButton } from '../config/line-button';
import { OpenConfigButton } from './problems';

/** Shown above every page while the servers that run are not those in the user's file. */
export function ConfigBanners(): ReactNode {
  const t = useT();
  const { parses, origin, problems } = useSlice('config');
  const running = useSlice('serverNames').length > 0;
  const error = problems.find(({ severity }) => severity === 'error');
  return (
    <>
      {!parses && (
        <Callout
          banner
          tone="danger"
          title={t(running ? 'shell:unreadable.lastGood' : 'shell:unreadable.title')}
          actions={
            <>
              {error && <LineButton line={error.line} />}
              <OpenConfigButton small />
            </>
          }
        >
          {error && t('shell:unreadable.at', { line: error.line, problem: t(error) })}
        </Callout>
      )}
      {origin === 'samples' && (
        <Callout
          banner
          tone="accent"
          icon={FlaskConical}
          actions={
            <ActionButton small action={() => perform('config.useSamples', { on: false })}>
              {t('shell:samples.leave')}
            </ActionButton>
          }
        >
          {t('shell:samples.notice')}
        </Callout>
      )}
    </>
  );
}
