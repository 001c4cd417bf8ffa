import { ChevronRight } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Problem } from '#shared/config';
import type { ConfigKey, FormGroup } from '#shared/config-keys';
import { useT } from '../../stores/language';
import { Badge } from '../../ui/badge';
import { Text } from '../../ui/layout';
import { Segmented } from '../../ui/tabs';
import { shownValue, sideOf, withSide } from './drafts';
import styles from './form.module.css';
import { KeyField, type FormState } from './key-field';
import { partsOf } from './values';

/** The rest start folded. */
const EVERYDAY_GROUPS: readonly FormGroup[] = ['server', 'tools'];

interface KeyGroupProps extends FormState {
  group: FormGroup;
  keys: ConfigKey[];
  problems: Problem[];
  isSearched: boolean;
  project: string | null;
}

export function KeyGroup({ group, keys, problems, isSearched, ...state }: KeyGroupProps): ReactNode {
  const t = useT();
  const { draft, update } = state;
  const problemsOf = (name: ConfigKey): Problem[] => problems.filter(({ key }) => key === name);
  const edited = keys.filter((key) => draft.changes.has(key)).length;
  const hasProblem = keys.some((key) => problemsOf(key).length > 0);
  const [unfolded, setUnfolded] = useState(EVERYDAY_GROUPS.includes(group) || edited > 0 || hasProblem);
  const isOpen = unfolded || isSearched;
  const count = keys.filter((key) => partsOf(key, shownValue(draft, key)).size > 0).length;
  const title = t(`serverSettings:group.${group}`);

  return (
    <section className={styles.group} aria-label={title}>
      <header>
        <h2>
          <button
            type="button"
            aria-expanded={isOpen}
            disabled={isSearched}
            onClick={() => setUnfolded(!unfolded)}
          >
            <ChevronRight />
            {title}
          </button>
        </h2>
        {!isOpen && hasProblem && <Badge tone="warning">{t('serverSettings:needsLook')}</Badge>}
        {!isOpen && edited > 0 && <Badge tone="accent">{t('serverSettings:edited')}</Badge>}
        {!isOpen && (
          <Text small tone="neutral">
            {count > 0 ? t('serverSettings:setCount', { count }) : t('serverSettings:allDefault')}
          </Text>
        )}
        {isOpen && group === 'server' && (
          <Segmented
            label={t('serverSettings:side.label')}
            options={(['local', 'remote'] as const).map((value) => ({
              value,
              label: t(`serverSettings:side.${value}`),
            }))}
            value={sideOf(draft)}
            onChange={(side) => update((latest) => withSide(latest, side))}
          />
        )}
      </header>
      {isOpen && keys.map((key) => <KeyField key={key} name={key} problems={problemsOf(key)} {...state} />)}
    </section>
  );
}
