import { z } from 'zod';
import { newLink } from '@/server/auth/secrets';
import { Progress } from '@/server/backup/progress';
import { recoverDatabase } from '@/server/backup/recover';
import type { Vault } from '@/server/backup/vault';
import { messageOf } from '@/server/core/errors';
import { sha256 } from '@/server/core/ids';
import { LIMITS } from '@/server/core/limits';
import type { RecoveryRequest, RecoveryStatus } from '@/server/core/recovery';
import type { Settings } from '@/server/core/settings';
import { parseJson, readJsonText } from './body';
import { sendJson } from './door';
import { guarded } from './guarded';
import type { Pages } from './pages';

const recoveryRequest: z.ZodType<RecoveryRequest> = z.object({
  code: z.string(),
  action: z.enum(['status', 'preview', 'restore']),
  backup: z.string().optional(),
  skipGaps: z.boolean().optional(),
  confirm: z.string().optional(),
});

/**
 * Stands in for the server while it has no database, and so no credentials, Grants or router.
 * The printed link's code is the only key, and it can do one thing: restore.
 */
export function recoveryDoor(settings: Settings, vault: Vault, pages: Pages, cause: string) {
  const { url, secret } = newLink(settings, 'recover', new Date());
  const status: RecoveryStatus = {
    cause,
    location: vault.archive.target.location,
    backups: [],
    state: 'waiting',
  };
  let onRestored = () => {};
  const restored = new Promise<void>((resolve) => {
    onRestored = resolve;
  });

  async function run({ action, backup, skipGaps }: RecoveryRequest) {
    const isPreview = action === 'preview';
    Object.assign(status, {
      state: isPreview ? 'previewing' : 'restoring',
      report: undefined,
      error: undefined,
    });
    const progress = new Progress((state) => Object.assign(status, { progress: state }));
    try {
      status.report = await recoverDatabase(settings, vault, { backup, skipGaps, isPreview }, progress);
      status.state = isPreview ? 'waiting' : 'starting';
      if (!isPreview) onRestored();
    } catch (error) {
      Object.assign(status, { state: 'waiting', error: messageOf(error) });
    }
  }

  async function answer(body: unknown): Promise<[number, object]> {
    const { data } = recoveryRequest.safeParse(body);
    if (!data || sha256(data.code) !== secret.hash)
      return [403, { message: 'Open the link that the server printed when it started.' }];
    if (data.action === 'restore' && data.confirm !== 'restore')
      return [400, { message: 'confirm: must be "restore", exactly' }];
    if (data.action !== 'status' && status.state === 'waiting') void run(data);
    if (status.state === 'waiting') {
      const listed = await vault.archive.list().catch(() => []);
      status.backups = listed.map((backup) => ({
        id: backup.id,
        createdAt: backup.manifest?.createdAt,
        kind: backup.manifest?.kind,
        fault: backup.manifest ? undefined : backup.fault,
      }));
    }
    return [200, status];
  }

  const handler = guarded(settings, async (request, response, origin) => {
    const [path = ''] = request.url?.split('?', 1) ?? [];
    if (path === '/api/recovery') {
      const body = await readJsonText(request, LIMITS.otherBodyBytes, () => {})
        .then(parseJson)
        .catch(() => undefined);
      return sendJson(response, ...(await answer(body)));
    }
    if (path === '/recover' || path === '/icon.svg' || path.startsWith('/_next/static/'))
      return pages(path, request, response, origin);
    if (request.headers.accept?.includes('text/html'))
      return void response.writeHead(307, { location: '/recover' }).end();
    const message = 'Bulkhead is waiting for an operator to restore its database.';
    sendJson(response, 503, { message, code: 'SERVICE_UNAVAILABLE' }, { 'retry-after': '120' });
  });

  return { url, handler, restored };
}
