import { cacheFolder, requireOffline } from '../../../build/setup/offline.mjs';

/** Runs once before the tests, while the cache can still be found: each test file gets a home of its own. */
export default function setup(project) {
  requireOffline();
  project.provide('cache', cacheFolder());
}
