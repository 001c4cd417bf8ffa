import type { GatewayView } from '#shared/state';
import type { ActivityLog } from '../activity/activity-log';
import type { History } from '../activity/history';
import type { Auth } from '../auth/auth';
import type { Approvals } from '../calls/approvals';
import type { ConfigChoice } from '../config-choice';
import type { ConfigStore } from '../config/store';
import type { Emitter } from '../emitter';
import type { Agents } from '../gateway/agents/agents';
import type { HostOptions, HostServices } from '../host-services';
import type { QuestionDesk } from '../questions/question-desk';
import type { ModelStore } from '../sampling/model/model-store';
import type { Sampler } from '../sampling/sampler';
import type { Scrubber } from '../secrets/scrubber';
import type { Fleet } from '../servers/fleet';
import type { StartUp } from '../servers/start-up';
import type { StorageNotices } from '../storage/notices';
import type { SettingsStore } from '../storage/settings-store';

/** The parts of the host that its state is read from. */
export interface StateSources {
  services: HostServices;
  options: HostOptions;
  settings: SettingsStore;
  choice: ConfigChoice;
  config: ConfigStore;
  scrubber: Scrubber;
  activity: ActivityLog;
  history: History;
  fleet: Fleet;
  startUp: StartUp;
  auth: Auth;
  approvals: Approvals;
  questions: QuestionDesk;
  models: ModelStore;
  sampler: Sampler;
  agents: Agents;
  storageNotices: StorageNotices;
  gatewayView: GatewayView;
  gatewayChanged: Emitter;
}
