import type { ActivityLog } from '#core/activity/activity-log';
import type { History } from '#core/activity/history';
import type { Auth } from '#core/auth/auth';
import type { Approvals } from '#core/call-path/approvals';
import type { ConfigChoice } from '../config-choice';
import type { ConfigStore } from '#core/config/store';
import type { Agents } from '#core/agents/agents';
import type { Gateway } from '#core/gateway/gateway';
import type { HostOptions, HostServices } from '../host-services';
import type { Projects } from '#core/projects/projects';
import type { QuestionDesk } from '#core/questions/question-desk';
import type { ModelStore } from '#core/sampling/model/model-store';
import type { Sampler } from '#core/sampling/sampler';
import type { Scrubber } from '#core/secrets/scrubber';
import type { Fleet } from '#core/servers/fleet';
import type { StartUp } from '#core/servers/start-up';
import type { StorageNotices } from '#core/storage/notices';
import type { SettingsStore } from '#core/storage/settings-store';
import type { PackageStore } from '#core/launch/store/store';
import type { GatewayAddress } from '../gateway-address';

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
  packages: PackageStore;
  startUp: StartUp;
  auth: Auth;
  approvals: Approvals;
  questions: QuestionDesk;
  models: ModelStore;
  sampler: Sampler;
  agents: Agents;
  projects: Projects;
  storageNotices: StorageNotices;
  gateway: Gateway;
  address: GatewayAddress;
}
