import { ChevronDown, ChevronUp, Scissors } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Edit } from '#shared/edits';
import { folderName, serverTitle } from '#shared/server-id';
import { DAYS_TO_JUDGE, daysBetween, KEPT_DAYS, type Usage } from '#shared/usage';
import { client } from '../../stores/client';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { useQuery } from '../../stores/use-query';
import { ActionButton, Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Dialog } from '../../ui/dialog';
import { Diff } from '../../ui/diff';
import { Checkbox } from '../../ui/field';
import { Row, Spacer, Text } from '../../ui/layout';
import { Loaded } from '../../ui/states';
import { Segmented } from '../../ui/tabs';
import { printable } from '../../ui/text';
import { periodText } from '../activity/use-usage';
import { withUndo } from '../switches/undo';
import styles from './catalog.module.css';
import { byServer, hadTime, isUnused, tokensOf, type UsedTool } from './tool-use';

const PANES = ['tools', 'changes'] as const;
const USERS_FILE = 'user';

const fileOf = (one?: UsedTool): string => one?.server.project ?? USERS_FILE;

interface OfferProps {
  tools: UsedTool[];
  usage: Usage | null | undefined;
  /** The user is looking for unused tools, so it speaks even when it cannot tell. */
  isAskedFor: boolean;
}

export function UnusedOffer({ tools, usage, isAskedFor }: OfferProps): ReactNode {
  const t = useT();
  const [isOpen, setIsOpen] = useState(false);
  if (!usage) return usage === null && isAskedFor && <Callout banner>{t('servers:period.unknown')}</Callout>;
  const unused = tools.filter(isUnused);
  // With no call at all, it is Talaria that went unused, and that says nothing of any tool.
  const sure = usage.servers.some(({ calls }) => calls > 0) ? unused.filter(hadTime) : [];
  const review = (
    <Button small onClick={() => setIsOpen(true)}>
      {t('tools:unused.review')}
    </Button>
  );
  return (
    <>
      {sure.length > 0 ? (
        <Callout banner tone="accent" icon={Scissors} actions={review}>
          {t('tools:unused.offer', { count: sure.length, tokens: tokensOf(sure) })}
        </Callout>
      ) : (
        isAskedFor &&
        unused.length > 0 && (
          <Callout banner actions={review}>
            {t('tools:unused.early', { days: DAYS_TO_JUDGE })}
          </Callout>
        )
      )}
      {isOpen && <UnusedDialog unused={unused} sure={sure} usage={usage} onClose={() => setIsOpen(false)} />}
    </>
  );
}

interface DialogProps {
  unused: UsedTool[];
  sure: UsedTool[];
  usage: Usage;
  onClose: () => void;
}

/** A tool that is called while this is open leaves the list, and with it the edit. */
function UnusedDialog({ unused, sure, usage, onClose }: DialogProps): ReactNode {
  const t = useT();
  const [ticked, setTicked] = useState(() => new Set(sure.map(({ id }) => id)));
  // One edit is to one file, and a project's own servers are in the project's.
  const files = [...new Set(unused.map(fileOf))].sort().reverse();
  const [file, setFile] = useState(() => fileOf(sure[0] ?? unused[0]));
  const [pane, setPane] = useState<(typeof PANES)[number]>('tools');
  const listed = unused.filter((one) => fileOf(one) === file);
  const chosen = listed.filter(({ id }) => ticked.has(id));
  const saving = { count: chosen.length, tokens: tokensOf(chosen) };
  const switches = byServer(chosen).map(({ server, tools }) => ({
    server: server.name,
    tools: tools.map(({ tool }) => tool.definition.name),
  }));

  const tick = (tools: UsedTool[], on: boolean): void => {
    const next = new Set(ticked);
    for (const { id } of tools) next[on ? 'add' : 'delete'](id);
    setTicked(next);
  };
  const switchOff = async (): Promise<void> => {
    const write = client.call('config.toggleTools', { switches, on: false });
    if (await withUndo(write, { text: 'tools:unused.done', values: saving })) onClose();
  };
  const isShort = daysBetween(usage.since, usage.until) < KEPT_DAYS;

  return (
    <Dialog
      wide
      title={t('tools:unused.title')}
      onClose={onClose}
      footer={
        <>
          <span role="status">{t('tools:unused.saves', saving)}</span>
          <Spacer />
        </>
      }
      confirm={
        <ActionButton variant="primary" disabled={chosen.length === 0} action={switchOff}>
          {t('tools:unused.confirm', saving)}
        </ActionButton>
      }
    >
      <Text tone="neutral">
        {isShort && `${t('tools:unused.short', { span: periodText(t, usage.since, usage.until) })} `}
        {t('tools:unused.about', { days: DAYS_TO_JUDGE })}
      </Text>
      <Row>
        <Segmented
          label={t('common:show')}
          value={pane}
          onChange={setPane}
          options={PANES.map((value) => ({ value, label: t(`tools:unused.pane.${value}`) }))}
        />
        <Spacer />
        {files.length > 1 && (
          <Segmented
            label={t('tools:unused.file')}
            value={file}
            onChange={setFile}
            options={files.map((value) => ({
              value,
              label:
                value === USERS_FILE
                  ? t('tools:unused.ofUser')
                  : t('tools:unused.ofProject', { name: printable(folderName(value)) }),
            }))}
          />
        )}
      </Row>
      <div key={pane} className={styles.pane}>
        {pane === 'changes' ? (
          chosen.length > 0 ? (
            <Plan switches={switches} />
          ) : (
            <Text tone="neutral">{t('common:diff.same')}</Text>
          )
        ) : (
          <ul className={styles.choices}>
            {byServer(listed)
              .sort((a, b) => tokensOf(b.tools) - tokensOf(a.tools))
              .map(({ server, tools }) => (
                <ServerChoice
                  key={server.name}
                  name={serverTitle(server.name)}
                  tools={tools}
                  ticked={ticked}
                  tick={tick}
                />
              ))}
          </ul>
        )}
      </div>
    </Dialog>
  );
}

interface ChoiceProps {
  name: string;
  tools: UsedTool[];
  ticked: Set<string>;
  tick: (tools: UsedTool[], on: boolean) => void;
}

function ServerChoice({ name, tools, ticked, tick }: ChoiceProps): ReactNode {
  const t = useT();
  const [isOpen, setIsOpen] = useState(false);
  const chosen = tools.filter(({ id }) => ticked.has(id));
  // The least that holds for every tool that the row speaks of.
  const uses = (chosen.length > 0 ? chosen : tools).flatMap(({ use }) => use ?? []);
  const since = uses.reduce((most, use) => Math.max(most, use.since), 0);
  const isSure = (chosen.length > 0 ? chosen : tools).every(hadTime);
  return (
    <li aria-label={name}>
      <div className={styles.choice}>
        <Checkbox checked={chosen.length > 0} onChange={(on) => tick(tools, on)}>
          <Text strong truncate>
            {printable(name)}
          </Text>
        </Checkbox>
        <Text small tone={isSure ? 'neutral' : 'warning'}>
          {t(isSure ? 'tools:unused.for' : 'tools:unused.onlyFor', {
            span: periodText(t, since, uses[0]?.until ?? since),
          })}
        </Text>
        <span>
          {chosen.length < tools.length
            ? t('tools:someOf', { shown: chosen.length, count: tools.length })
            : t('tools:count', { count: tools.length })}
        </span>
        <Text tone="neutral">{t('activity:tokens', { count: tokensOf(chosen) })}</Text>
        <Button
          small
          variant="ghost"
          icon={isOpen ? ChevronUp : ChevronDown}
          aria-expanded={isOpen}
          aria-label={t('tools:unused.toolsOf', { name })}
          onClick={() => setIsOpen(!isOpen)}
        />
      </div>
      {isOpen && (
        <div className={styles.names}>
          {tools.map((one) => (
            <Checkbox key={one.id} checked={ticked.has(one.id)} onChange={(on) => tick([one], on)}>
              <Text mono truncate>
                {printable(one.tool.definition.name)}
              </Text>
            </Checkbox>
          ))}
        </div>
      )}
    </li>
  );
}

function Plan({ switches }: { switches: { server: string; tools: string[] }[] }): ReactNode {
  const plan = useQuery('config.planToggles', { switches, on: false }, useSlice('catalog').revision);
  return <Loaded query={plan}>{(edit) => <Preview edit={edit} />}</Loaded>;
}

function Preview({ edit }: { edit: Edit }): ReactNode {
  const t = useT();
  return (
    <Loaded query={useQuery('config.preview', edit)}>
      {(preview) =>
        preview.kind === 'preview' ? (
          <Diff label={t('tools:unused.pane.changes')} before={preview.before} after={preview.after} />
        ) : (
          <Callout tone="danger">{t(preview.reason)}</Callout>
        )
      }
    </Loaded>
  );
}
