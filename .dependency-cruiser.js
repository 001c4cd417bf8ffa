/** The layers that each layer may import, besides itself. */
const LAYERS = {
  shared: [],
  renderer: ['shared'],
  'electron/core': ['shared'],
  'electron/node': ['electron/core', 'shared'],
  'electron/cli': ['electron/node', 'electron/core', 'shared'],
  'electron/preload': ['shared'],
  'electron/main': ['electron/preload', 'electron/node', 'electron/core', 'shared'],
};

/** The rooms of `electron/core/`, from the ground floor up. A room imports only from the floors below its own. */
const FLOORS = [
  ['base'],
  ['protocol', 'packages'],
  ['storage', 'connections'],
  ['secrets', 'malware'],
  ['config', 'catalog', 'activity', 'traffic'],
  ['auth', 'questions', 'agents', 'projects', 'editing', 'sandbox'],
  ['sampling', 'calls', 'apps', 'launch'],
  ['servers', 'registry'],
  ['call-path', 'fixes', 'updates'],
  ['gateway', 'ask', 'hermes'],
  ['host'],
];

const inRooms = (rooms) => `^electron/core/(${rooms.join('|')})/`;

const rule = (name, from, to) => ({ name, severity: 'error', from, to });

export default {
  forbidden: [
    ...Object.entries(LAYERS).map(([layer, below]) =>
      rule(
        `layer-${layer.replace('/', '-')}`,
        { path: `^${layer}/` },
        {
          path: '^(electron|renderer|shared|build|test)/',
          // The window shows the app's icon.
          pathNot: [`^(${[layer, ...below].join('|')})/`, '^build/icons/'],
        },
      ),
    ),
    ...FLOORS.flatMap((rooms, floor) =>
      rooms.map((room) =>
        rule(
          `room-${room}`,
          { path: inRooms([room]) },
          { path: '^electron/core/', pathNot: inRooms([room, ...FLOORS.slice(0, floor).flat()]) },
        ),
      ),
    ),
    rule('room-without-a-floor', {}, { path: '^electron/core/', pathNot: inRooms(FLOORS.flat()) }),
    rule('no-cycles', {}, { circular: true }),
    rule('no-unresolved-imports', {}, { couldNotResolve: true }),
    rule(
      'electron-only-in-the-app',
      { pathNot: '^electron/(main|preload)/' },
      { path: 'node_modules/electron/' },
    ),
    rule(
      'no-node-in-the-window',
      { path: '^(renderer|shared|electron/preload)/' },
      { dependencyTypes: ['core'] },
    ),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'node', 'default', 'types'],
    },
  },
};
