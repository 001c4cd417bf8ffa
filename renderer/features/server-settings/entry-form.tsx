import { Fragment, useRef, useState, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { CONFIG_KEYS, FORM_GROUPS, KEY_NAMES } from '#shared/config-keys';
import type { Problem } from '#shared/config';
import type { FormEdit } from '#shared/edits';
import { parseServerId } from '#shared/server-id';
import type { KeptKey } from '../../stores/kept';
import { useT } from '../../stores/language';
import { toast } from '../../stores/toasts';
import { Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { SearchInput } from '../../ui/field';
import { Spacer } from '../../ui/layout';
import { PageBody, Toolbar } from '../../ui/page';
import { useShortcut } from '../../ui/shortcut';
import { NoMatches } from '../../ui/states';
import { matcher } from '../../ui/text';
import { LineButton } from '../config/line-button';
import { NoKeychainDialog } from '../settings/no-keychain-dialog';
import { shownValue, sideOf, updateDraft, type EntryDraft } from './drafts';
import { ReviewDialog, TestDraft } from './form-dialogs';
import styles from './form.module.css';
import { KeyGroup } from './key-group';
import { useEntryForm } from './use-entry-form';
import { partsOf, specOf } from './values';
import { VariablesCard } from './variables-card';

interface EntryFormProps {
  id: KeptKey;
  server: string;
  draft: EntryDraft;
  reload: () => void;
}

export function EntryForm({ id, server, draft, reload }: EntryFormProps): ReactNode {
  const t = useT();
  const form = useEntryForm(id, server, draft);
  const [query, setQuery] = useState('');
  const [reviewing, setReviewing] = useState(false);
  const body = useRef<HTMLDivElement>(null);
  const update = (change: (draft: EntryDraft) => EntryDraft): void => updateDraft(id, change);
  const count = form.edit.operations.length;
  const side = sideOf(draft);
  const { project } = parseServerId(server);

  // A key of the other side stays in sight while it is set, so that it can be reset.
  const keys = KEY_NAMES.filter(
    (key) => (specOf(key).only ?? side) === side || partsOf(key, shownValue(draft, key)).size > 0,
  );
  const matches = matcher(query);
  const found = keys.filter((key) => matches(key, t(`keys:${key}.label`), t(`keys:${key}.help`)));
  // To the host, a remote entry with no address is a local one with no command.
  const problems = form.problems.map((problem) =>
    problem.key === 'command' && !keys.includes('command') ? { ...problem, key: 'url' } : problem,
  );

  const save = async (place?: FormEdit['place']): Promise<void> => {
    setReviewing(false);
    if (!form.isBlocked && (count === 0 || form.saving.state === 'running' || (await form.save(place))))
      return;
    if (form.isBlocked) toast({ text: 'serverSettings:blocked', tone: 'danger' });
    else reload();
    flushSync(() => setQuery(''));
    body.current?.querySelector('[role=alert]')?.scrollIntoView({ block: 'center' });
  };
  const discard = (): void => {
    update(({ view }) => ({ view, changes: new Map() }));
    form.dismiss();
    toast({
      text: 'configPage:discarded',
      action: { label: 'common:undo', run: () => update(({ view }) => ({ ...draft, view })) },
    });
  };
  useShortcut('s', () => void save());

  return (
    <>
      <Toolbar>
        <SearchInput label={t('serverSettings:search')} value={query} onChange={setQuery} />
        <Spacer />
        {draft.changes.size > 0 && (
          <Button variant="ghost" onClick={discard}>
            {t('configPage:discard')}
          </Button>
        )}
        {count > 0 && (
          <Button onClick={() => setReviewing(true)}>{t('serverSettings:review', { count })}</Button>
        )}
        <TestDraft server={server} edit={form.edit} onSave={() => void save()} />
        <Button
          variant="primary"
          disabled={count === 0}
          busy={form.saving.state === 'running'}
          onClick={() => void save()}
        >
          {t('common:save')}
        </Button>
      </Toolbar>
      {(form.saving.state === 'failed' || form.saving.state === 'refused') && (
        <Callout
          banner
          title={form.saving.state === 'refused' ? t('configPage:refused') : undefined}
          tone="danger"
          actions={
            <Button small onClick={form.dismiss}>
              {t('common:dismiss')}
            </Button>
          }
        >
          {t(form.saving.reason)}
        </Callout>
      )}
      <PageBody narrow>
        <div ref={body} className={styles.form}>
          <OtherProblems
            project={project}
            problems={problems.filter(({ key }) => !keys.some((known) => known === key))}
          />
          {found.length === 0 && <NoMatches onClear={() => setQuery('')} />}
          {FORM_GROUPS.map((group) => {
            const own = found.filter((key) => CONFIG_KEYS[key].group === group);
            return (
              <Fragment key={group}>
                {own.length > 0 && (
                  <KeyGroup
                    group={group}
                    keys={own}
                    problems={problems}
                    isSearched={query !== ''}
                    project={project}
                    draft={draft}
                    update={update}
                  />
                )}
                {group === 'server' && !query && (
                  <VariablesCard server={server} view={draft.view} onChange={reload} />
                )}
              </Fragment>
            );
          })}
        </div>
      </PageBody>
      {reviewing && (
        <ReviewDialog edit={form.edit} onSave={() => void save()} onClose={() => setReviewing(false)} />
      )}
      {form.saving.state === 'no-keychain' && (
        <NoKeychainDialog
          reason={form.saving.reason}
          places={['config', 'env-file']}
          onChoose={(place) => void save(place)}
          onClose={form.dismiss}
        />
      )}
    </>
  );
}

/** What no field can mend, such as a misspelt key or a wrong indent. */
function OtherProblems({ problems, project }: { problems: Problem[]; project: string | null }): ReactNode {
  const t = useT();
  const distinct = new Map(problems.map((problem) => [problem.message, problem]));
  return [...distinct].map(([message, problem]) => (
    <Callout
      key={message}
      tone={problem.severity === 'error' ? 'danger' : 'warning'}
      actions={project === null && <LineButton line={problem.line} />}
    >
      {t(problem)}
    </Callout>
  ));
}
