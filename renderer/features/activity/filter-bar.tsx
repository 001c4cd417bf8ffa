import { useState, type ReactNode } from 'react';
import { CALL_OUTCOMES } from '#shared/activity';
import { LONGEST_SEARCH } from '#shared/history';
import { serverTitle } from '#shared/server-id';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { useQuery } from '../../stores/use-query';
import { Input, SearchInput, Select } from '../../ui/field';
import { Toolbar } from '../../ui/page';
import { projectLabel } from '../projects/project-chooser';
import styles from './activity.module.css';
import { VIEWS, type ActivityChoices } from './views';

const MINUTE_MS = 60_000;

interface ChoiceProps<Value extends string> {
  what: 'server' | 'project' | 'agent' | 'kind' | 'outcome';
  values: readonly Value[];
  value: Value | undefined;
  labelOf?: (value: Value) => string;
  onChange: (value: Value | undefined) => void;
}

function Choice<Value extends string>({
  what,
  values,
  value,
  labelOf = String,
  onChange,
}: ChoiceProps<Value>): ReactNode {
  const t = useT();
  // The chosen one stays on offer when its events are gone.
  const offered = [...new Set(value === undefined ? values : [...values, value])];
  return (
    <Select<Value | ''>
      aria-label={t(`activity:filter.${what}`)}
      value={value ?? ''}
      options={[
        { value: '', label: t(`activity:any.${what}`) },
        ...offered.map((one) => ({ value: one, label: labelOf(one) })),
      ]}
      onChange={(chosen) => onChange(chosen === '' ? undefined : chosen)}
    />
  );
}

export function FilterBar({
  choices,
  onChange,
}: {
  choices: ActivityChoices;
  onChange: (choices: ActivityChoices) => void;
}): ReactNode {
  const t = useT();
  const summary = useQuery('history.summary', {}, useSlice('history').revision);
  const { servers, agents } = summary.state === 'ready' ? summary.data : { servers: [], agents: [] };
  const configured = useSlice('serverNames');
  const projects = useSlice('projects').map(({ path }) => path);
  const change = (changes: Partial<ActivityChoices>): void => onChange({ ...choices, ...changes });
  const hasCalls = choices.view !== 'output';
  return (
    <Toolbar>
      {/* An agent's first call may have come since the page was opened. */}
      <div className={styles.filters} onPointerEnter={summary.reload} onFocus={summary.reload}>
        <SearchInput
          label={t('activity:search')}
          value={choices.text ?? ''}
          onChange={(text) => change({ text: text.slice(0, LONGEST_SEARCH) })}
        />
        <Choice
          what="server"
          values={[...configured, ...servers]}
          value={choices.server}
          labelOf={(id) => serverTitle(id)}
          onChange={(server) => change({ server })}
        />
        {(projects.length > 0 || choices.project !== undefined) && (
          <Choice
            what="project"
            values={projects}
            value={choices.project}
            labelOf={(path) => projectLabel(path, projects)}
            onChange={(project) => change({ project })}
          />
        )}
        {hasCalls && (
          <Choice
            what="agent"
            values={agents}
            value={choices.agent}
            onChange={(agent) => change({ agent })}
          />
        )}
        <Choice
          what="kind"
          values={VIEWS[choices.view].kinds}
          value={choices.kind}
          labelOf={(kind) => t(`activity:kind.${kind}`)}
          onChange={(kind) => change({ kind })}
        />
        {hasCalls && (
          <Choice
            what="outcome"
            values={CALL_OUTCOMES}
            value={choices.outcome}
            labelOf={(outcome) => t(`activity:outcome.${outcome}`)}
            onChange={(outcome) => change({ outcome })}
          />
        )}
      </div>
    </Toolbar>
  );
}

const localMinute = (moment: number): string =>
  new Date(moment - new Date(moment).getTimezoneOffset() * MINUTE_MS).toISOString().slice(0, 16);

/** Goes back in time. The chosen minute is included. */
export function UntilInput({
  value,
  onChange,
}: {
  value?: number;
  onChange: (until: number | undefined) => void;
}): ReactNode {
  const t = useT();
  const [typed, setTyped] = useState(() => (value === undefined ? '' : localMinute(value - MINUTE_MS)));
  return (
    <label className={styles.until}>
      {t('activity:until')}
      <Input
        type="datetime-local"
        value={value === undefined ? '' : typed}
        onChange={(text) => {
          setTyped(text);
          onChange(Date.parse(text) + MINUTE_MS || undefined);
        }}
      />
    </label>
  );
}
