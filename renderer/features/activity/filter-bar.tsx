import { useState, type ReactNode } from 'react';
import { ACTIVITY_KINDS, CALL_OUTCOMES } from '#shared/activity';
import { LONGEST_SEARCH, type HistoryFilter } from '#shared/history';
import { serverTitle } from '#shared/server-id';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { useQuery } from '../../stores/use-query';
import { Input, SearchInput, Select } from '../../ui/field';
import { Toolbar } from '../../ui/page';
import { projectLabel } from '../projects/project-chooser';
import styles from './activity.module.css';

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
  filter,
  onChange,
}: {
  filter: HistoryFilter;
  onChange: (filter: HistoryFilter) => void;
}): ReactNode {
  const t = useT();
  const summary = useQuery('history.summary', {}, useSlice('history').revision);
  const { servers, agents } = summary.state === 'ready' ? summary.data : { servers: [], agents: [] };
  const configured = useSlice('serverNames');
  const projects = useSlice('projects').map(({ path }) => path);
  const change = (changes: HistoryFilter): void => onChange({ ...filter, ...changes });
  return (
    <Toolbar>
      {/* An agent's first call may have come since the page was opened. */}
      <div className={styles.filters} onPointerEnter={summary.reload} onFocus={summary.reload}>
        <SearchInput
          label={t('activity:search')}
          value={filter.text ?? ''}
          onChange={(text) => change({ text: text.slice(0, LONGEST_SEARCH) })}
        />
        <Choice
          what="server"
          values={[...configured, ...servers]}
          value={filter.server}
          labelOf={(id) => serverTitle(id)}
          onChange={(server) => change({ server })}
        />
        {(projects.length > 0 || filter.project !== undefined) && (
          <Choice
            what="project"
            values={projects}
            value={filter.project}
            labelOf={(path) => projectLabel(path, projects)}
            onChange={(project) => change({ project })}
          />
        )}
        <Choice what="agent" values={agents} value={filter.agent} onChange={(agent) => change({ agent })} />
        <Choice
          what="kind"
          values={ACTIVITY_KINDS}
          value={filter.kinds?.[0]}
          labelOf={(kind) => t(`activity:kind.${kind}`)}
          onChange={(kind) => change({ kinds: kind && [kind] })}
        />
        <Choice
          what="outcome"
          values={CALL_OUTCOMES}
          value={filter.outcome}
          labelOf={(outcome) => t(`activity:outcome.${outcome}`)}
          onChange={(outcome) => change({ outcome })}
        />
      </div>
    </Toolbar>
  );
}

/** Goes back in time. The chosen minute is included. */
export function UntilInput({
  value,
  onChange,
}: {
  value?: number;
  onChange: (until: number | undefined) => void;
}): ReactNode {
  const t = useT();
  const [typed, setTyped] = useState('');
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
