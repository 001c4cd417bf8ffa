import { z } from 'zod';
import type { Route } from '../routes';
import { noInput, nothing, typed } from './declare';

/** What only the desktop app can do. A windowless host answers `unavailable`. */
export const desktopMethods = {
  'desktop.show': { input: noInput, output: nothing },
  /** The page has drawn the host's state, so work that would have slowed it down may begin. */
  'desktop.drawn': { input: noInput, output: nothing },
  /** Reports each page that the tray or a notification opens, starting with one that is waiting. */
  'desktop.watchRoutes': { input: noInput, output: nothing, progress: typed<Route>() },
  /** Until it is cancelled, closing the window and quitting ask first. `names` says where the input is. */
  'desktop.guardUnsaved': { input: z.object({ names: z.string() }), output: nothing },
  'desktop.openLink': { input: z.object({ url: z.url({ protocol: /^https?$/ }) }), output: nothing },
  /** Opens the config file in the user's editor, or its folder when there is no file yet. */
  'desktop.openConfig': { input: noInput, output: nothing },
  'desktop.copy': { input: z.object({ text: z.string() }), output: nothing },
  /** Asks where to save. Answers the path, or `null` when the user cancels. */
  'desktop.saveFile': {
    input: z.object({ name: z.string(), text: z.string() }),
    output: typed<string | null>(),
  },
  /** Asks for a file. Answers its path, or `null` when the user cancels. */
  'desktop.chooseFile': { input: noInput, output: typed<string | null>() },
  /** The same for a folder. */
  'desktop.chooseFolder': { input: noInput, output: typed<string | null>() },
};
