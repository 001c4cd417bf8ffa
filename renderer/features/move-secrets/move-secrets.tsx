import { KeyRound } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { SecretsOverview } from '#shared/secrets';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { toast } from '../../stores/toasts';
import { useAction } from '../../stores/use-action';
import { useQuery } from '../../stores/use-query';
import { Button } from '../../ui/button';
import { Dialog } from '../../ui/dialog';
import { Checkbox } from '../../ui/field';
import { Fact, Facts, Stack, Text } from '../../ui/layout';
import { PlaceChoice, placesFrom } from '../add-server/place-choice';
import { SaveTrouble } from '../add-server/save-trouble';
import { undoChange } from '../switches/undo';

/** There only while the config has a secret in plain text. */
export function MoveSecretsButton(): ReactNode {
  const t = useT();
  const query = useQuery('secrets.overview', {}, useSlice('catalog').revision);
  const [offered, setOffered] = useState<SecretsOverview | null>(null);
  return (
    <>
      {query.state === 'ready' && query.data.literal.length > 0 && (
        <Button variant="ghost" icon={KeyRound} onClick={() => setOffered(query.data)}>
          {t('addServer:move.offer', { count: query.data.literal.length })}
        </Button>
      )}
      {offered && <MoveSecretsDialog overview={offered} onClose={() => setOffered(null)} />}
    </>
  );
}

function MoveSecretsDialog({
  overview,
  onClose,
}: {
  overview: SecretsOverview;
  onClose: () => void;
}): ReactNode {
  const t = useT();
  const { literal, envPath } = overview;
  const { status, run } = useAction('secrets.moveOut');
  const [place, setPlace] = useState(overview.place);
  const [purge, setPurge] = useState(true);

  async function move(): Promise<void> {
    const end = await run({ purge, place });
    if (end.state !== 'done' || end.result.kind !== 'moved') return;
    const { kept, id } = end.result;
    toast({
      text: 'addServer:move.done',
      values: { count: kept.length },
      action: id === null ? undefined : { label: 'common:undo', run: () => void undoChange(id) },
    });
    onClose();
  }

  const footer = (
    <>
      {overview.place === 'keychain' && (
        <PlaceChoice places={placesFrom(overview.place)} value={place} onChange={setPlace} />
      )}
      <Button onClick={onClose}>{t('common:cancel')}</Button>
      <Button variant="primary" busy={status.state === 'running'} onClick={() => void move()}>
        {t('addServer:move.action', { count: literal.length })}
      </Button>
    </>
  );

  return (
    <Dialog title={t('addServer:move.title')} footer={footer} onClose={onClose}>
      <p>{t(`addServer:move.${overview.place === 'env-file' ? 'forHermes' : place}`, { path: envPath })}</p>
      <Facts>
        {literal.map(({ server, key, name }, index) => (
          <Fact key={index} label={server}>
            <Text mono>{key.endsWith(name) ? key : `${key} › ${name}`}</Text>
          </Fact>
        ))}
      </Facts>
      <Stack gap={2}>
        <Checkbox checked={purge} onChange={setPurge}>
          {t('addServer:move.purge')}
        </Checkbox>
        <Text small tone="neutral">
          {t('addServer:move.purgeHint')}
        </Text>
      </Stack>
      <SaveTrouble status={status} />
    </Dialog>
  );
}
