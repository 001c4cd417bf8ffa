export default {
  entry: [
    'electron/{main,preload,cli}/index.ts',
    'renderer/main.tsx',
    'test/support/run/*.ts',
    // Tests start these as programs.
    'test/fixtures/*.{js,mjs}',
    'test/conformance/driver.ts',
    'test/conformance/server/{legacy,stateless}.mjs',
  ],
  project: ['{build,electron,renderer,shared,test}/**/*.{ts,tsx,js,mjs}'],
  ignoreExportsUsedInFile: { interface: true, type: true },
  ignoreBinaries: ['openssl', 'taskkill.exe'],
  // Tests start these by their path.
  ignoreDependencies: ['@modelcontextprotocol/(conformance|server-(everything|filesystem|memory))'],
};
