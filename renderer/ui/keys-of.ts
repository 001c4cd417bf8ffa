export { keysOf } from '#shared/keys-of';
