import { History, RotateCcw } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { ConfigText, SavedVersion } from '#shared/edits';
import { client } from '../../stores/client';
import { useSlice } from '../../stores/host';
import { useKept } from '../../stores/kept';
import { useT } from '../../stores/language';
import { useQuery } from '../../stores/use-query';
import { ActionButton } from '../../ui/button';
import { Diff } from '../../ui/diff';
import { useFormat } from '../../ui/format';
import { Row, Spacer, Text } from '../../ui/layout';
import { PageBody, Section, Split } from '../../ui/page';
import { PickList } from '../../ui/pick-list';
import { Empty, Loaded } from '../../ui/states';
import { RelativeTime } from '../../ui/time';
import { offerUndo } from '../switches/undo';
import { TEXT_DRAFTS } from './text-draft';

const idOf = (version: SavedVersion): number => version.id;

export function Versions({ versions, file }: { versions: SavedVersion[]; file: ConfigText }): ReactNode {
  const t = useT();
  const [picked, setPicked] = useState(versions[0]?.id);
  const selected = versions.find(({ id }) => id === picked) ?? versions[0];
  if (!selected)
    return (
      <Empty
        icon={History}
        title={t('configPage:versions.none')}
        description={t('configPage:versions.about')}
      />
    );
  return (
    <Split
      list={
        <PickList
          label={t('configPage:tab.versions')}
          items={versions}
          keyOf={idOf}
          rowHeight={52}
          selected={selected}
          onPick={({ id }) => setPicked(id)}
        >
          {({ time, cause, keys }) => (
            <>
              <Text strong truncate>
                {t(`configPage:versions.before.${cause}`)}
              </Text>
              <Row>
                <Text small truncate tone="neutral">
                  {keys.join(', ') || t('configPage:versions.wholeFile')}
                </Text>
                <Spacer />
                <Text small truncate tone="neutral">
                  <RelativeTime moment={time} />
                </Text>
              </Row>
            </>
          )}
        </PickList>
      }
    >
      <VersionDetail version={selected} file={file} />
    </Split>
  );
}

function VersionDetail({
  version: { id, time },
  file,
}: {
  version: SavedVersion;
  file: ConfigText;
}): ReactNode {
  const t = useT();
  const format = useFormat();
  const saved = useQuery('config.readVersion', { id }, file.version);
  const [draft, setDraft] = useKept(TEXT_DRAFTS, { part: useSlice('config').path });
  const restoreOverDraft = async (): Promise<void> => {
    const restored = await client.call('config.restore', { id });
    setDraft(null);
    offerUndo(restored, { text: 'configPage:versions.restored' }, () => draft && setDraft(draft));
  };
  const restore = (
    <ActionButton
      icon={RotateCcw}
      disabled={saved.state !== 'ready' || saved.data === file.text}
      action={restoreOverDraft}
    >
      {t(draft ? 'configPage:versions.restoreOverDraft' : 'configPage:versions.restore')}
    </ActionButton>
  );
  return (
    <PageBody>
      <Section title={format.dateTime(time)} description={t('configPage:versions.diff')} actions={restore}>
        <Loaded query={saved}>
          {(text) => <Diff label={t('configPage:changes')} before={file.text} after={text} />}
        </Loaded>
      </Section>
    </PageBody>
  );
}
