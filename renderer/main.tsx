import { createRoot } from 'react-dom/client';
import { followState } from '#shared/contract/follow-state';
import { client } from './stores/client';

const container = document.getElementById('root');
if (container) {
  const root = createRoot(container);
  root.render(<main aria-busy />);
  void followState(client, ({ servers }) =>
    root.render(
      <main>
        <h1>Talaria</h1>
        <ul>
          {servers.map(({ name, status }) => (
            <li key={name}>
              {name}: {status.state}
            </li>
          ))}
        </ul>
      </main>,
    ),
  );
}
