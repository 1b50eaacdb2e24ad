import { runSandboxed, type SandboxTask } from './sandbox';

export default (task: SandboxTask) => runSandboxed(task);
