import { Kept } from '../../stores/kept';

export interface ServerFilter {
  query: string;
  scope: 'all' | 'trouble' | 'unused';
}

export const ALL_SERVERS: ServerFilter = { query: '', scope: 'all' };

export const serverFilter = new Kept(ALL_SERVERS);
