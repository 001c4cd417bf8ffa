import { MessageSquare, SquarePen } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { toast } from '../../stores/toasts';
import { Button } from '../../ui/button';
import { Page } from '../../ui/page';
import { Empty } from '../../ui/states';
import { VirtualList } from '../../ui/virtual-list';
import { ProjectChooser, useChosenProject, useServersIn } from '../projects/project-chooser';
import { ChooseModelButton, ModelName } from '../sampling/model-name';
import { whyNoModel } from '../sampling/no-model';
import { Composer } from './composer';
import { COMMANDS, send, useConversation, type AskTurn } from './conversation';
import { ExchangeView } from './exchange-view';

const idOf = ({ id }: AskTurn): number => id;

function startOver(): void {
  const { exchanges } = useConversation.getState();
  useConversation.setState({ exchanges: [] });
  const run = (): void =>
    useConversation.setState((now) => ({ exchanges: [...exchanges, ...now.exchanges] }));
  toast({ text: 'ask:cleared', action: { label: 'common:undo', run } });
}

export function AskPage(): ReactNode {
  const t = useT();
  const model = useSlice('model');
  const exchanges = useConversation((state) => state.exchanges);
  const isRunning = useConversation(({ running }) => running !== null);
  const chosen = useConversation((state) => state.server);
  const { folder } = useChosenProject();
  const server = useServersIn(folder).find(({ name }) => name === chosen)?.name;
  const [following, setFollowing] = useState(true);
  const ask = (prompt: string): void => {
    setFollowing(true);
    void send(prompt, { server, folder });
  };

  const clear = (
    <Button icon={SquarePen} disabled={isRunning || exchanges.length === 0} onClick={startOver}>
      {t('ask:newChat')}
    </Button>
  );
  return (
    <Page
      title={t('ask:title')}
      summary={<ModelName />}
      actions={
        <>
          <ProjectChooser />
          {clear}
        </>
      }
    >
      {exchanges.length > 0 ? (
        <VirtualList
          label={t('ask:conversation')}
          items={exchanges}
          keyOf={idOf}
          rowHeight={80}
          tail={{ following, onChange: setFollowing }}
        >
          {(exchange) => (
            <ExchangeView exchange={exchange} isRunning={isRunning && exchange === exchanges.at(-1)} />
          )}
        </VirtualList>
      ) : model.source === 'none' ? (
        <Empty icon={MessageSquare} title={t('ask:needsModel')} description={t(whyNoModel(model))}>
          <ChooseModelButton />
        </Empty>
      ) : (
        <Empty icon={MessageSquare} title={t('ask:empty.title')} description={t('ask:empty.description')}>
          {COMMANDS.map((command) => (
            <Button key={command} onClick={() => ask(command)}>
              {command}
            </Button>
          ))}
        </Empty>
      )}
      <Composer server={server} onSend={ask} />
    </Page>
  );
}
