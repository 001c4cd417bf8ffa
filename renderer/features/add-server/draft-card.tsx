import { KeyRound, Stethoscope } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useT } from '../../stores/language';
import { useAction } from '../../stores/use-action';
import { Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Input } from '../../ui/field';
import { Row, Spacer, Text } from '../../ui/layout';
import { SecretMarkList } from '../move-secrets/secret-marks';
import { TestResult } from '../server/test-result';
import {
  editOf,
  chosenEntry,
  isComplete,
  markValue,
  chosenName,
  markedValues,
  type DraftChoices,
  type NewDraft,
} from './choices';
import { describeEntry } from './describe-entry';
import { DraftFields } from './draft-fields';
import styles from './drafts.module.css';
import { InView } from './in-view';
import { ScopeChoice } from './scope-choice';
import { needsProject } from './suggest-scope';

interface Props {
  draft: NewDraft;
  /** The apps that it was found in. */
  foundIn: string;
  /** It is one of several, so it can be left out. */
  optional: boolean;
  nameError: string | undefined;
  choices: DraftChoices;
  onChange: (choices: DraftChoices) => void;
}

/** One server that would be added: what it runs and what it is given, before anything is started. */
export function DraftCard({ draft, foundIn, optional, nameError, choices, onChange }: Props): ReactNode {
  const t = useT();
  const { status, run, reset } = useAction('config.test');
  const [testedEdit, setTestedEdit] = useState('');
  const chosen = !choices.leftOut.has(draft.name);
  const edit = editOf([draft], choices);
  const { target, details } = describeEntry(chosenEntry(draft, choices));
  const received = draft.variables.flatMap(({ name, source }) =>
    source ? [t('addServer:receives.item', { name, source: t(`addServer:receives.${source}`) })] : [],
  );

  const choose = (on: boolean): void => {
    const others = [...choices.leftOut].filter((name) => name !== draft.name);
    onChange({ ...choices, leftOut: new Set(on ? others : [...others, draft.name]) });
  };
  const test = (): void => {
    setTestedEdit(JSON.stringify(edit));
    void run({ ...edit, server: chosenName(draft, choices) });
  };
  const running = status.state === 'running';

  return (
    <li className={styles.draft} aria-label={draft.name}>
      <Row>
        {optional && (
          <input
            type="checkbox"
            aria-label={t('addServer:include', { name: draft.name })}
            checked={chosen}
            onChange={(event) => choose(event.target.checked)}
          />
        )}
        <div className={styles.name}>
          <Input
            aria-label={t('addServer:name.label')}
            aria-invalid={nameError !== undefined}
            disabled={!chosen}
            value={choices.names.get(draft.name) ?? draft.name}
            onChange={(name) => onChange({ ...choices, names: new Map(choices.names).set(draft.name, name) })}
          />
        </div>
        {nameError === undefined ? (
          <Text small truncate tone="neutral">
            {foundIn}
          </Text>
        ) : (
          <span role="alert">
            <Text small tone="danger">
              {nameError}
            </Text>
          </span>
        )}
        <Spacer />
        <Button
          icon={running ? undefined : Stethoscope}
          disabled={
            !running &&
            (!chosen || nameError !== undefined || !isComplete(draft, choices) || needsProject(draft.entry))
          }
          onClick={running ? reset : test}
        >
          {t(running ? 'addServer:stopTest' : 'server:test.action')}
        </Button>
      </Row>
      {chosen && received.length > 0 && (
        <Callout
          tone="warning"
          icon={KeyRound}
          title={t('addServer:receives.title', { count: received.length })}
        >
          {received.join(', ')}
        </Callout>
      )}
      <div
        className={styles.entry}
        role="group"
        aria-label={t('url' in draft.entry ? 'addServer:connectsTo' : 'addServer:runs')}
      >
        {[target, ...details].map((line, index) => (
          <p key={index}>{line}</p>
        ))}
      </div>
      {chosen && needsProject(draft.entry) && (
        <Text small tone="neutral">
          {t('addServer:testNeedsProject')}
        </Text>
      )}
      {chosen && <DraftFields draft={draft} choices={choices} onChange={onChange} />}
      {chosen && <ScopeChoice draft={draft} choices={choices} onChange={onChange} />}
      {chosen && (
        <SecretMarkList
          values={markedValues(draft, choices)}
          onMark={(name, secret) => onChange(markValue(draft, choices, name, secret))}
        />
      )}
      {status.state !== 'idle' && (running || testedEdit === JSON.stringify(edit)) && (
        <InView key={status.state}>
          <TestResult status={status} />
        </InView>
      )}
    </li>
  );
}
