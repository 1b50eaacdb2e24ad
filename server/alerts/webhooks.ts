import { createHmac, randomBytes } from 'node:crypto';
import type { Notice } from '@/server/core/alerts';
import { codeOf, messageOf } from '@/server/core/errors';
import type { DeploymentGrant } from '@/server/core/grant';
import type { Sealer } from '@/server/core/sealed';
import { fromNow, HOUR_MS } from '@/server/core/time';
import type { Store } from '@/server/store/store';
import type { Webhook } from '@/server/store/webhooks';

const TIMEOUT_MS = 10_000;
/** About a day in all. */
const RETRY = { firstMs: 2000, longestMs: 2 * HOUR_MS, attempts: 22 };
const SECRET_PREFIX = 'whsec_';

/** Slack reads these three as markup, and `<!channel>` as a call to everyone. */
const slackText = (text: string) =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

function bodyFor({ format }: Webhook, notice: Notice, consoleUrl: string) {
  const url = `${consoleUrl}/alerts`;
  if (format === 'generic') return JSON.stringify({ ...notice, url });
  const state = notice.event === 'resolved' ? 'Resolved' : notice.severity.toUpperCase();
  const heading = `${state}: ${notice.title}${notice.tenantId ? ` (${notice.tenantId})` : ''}`;
  return JSON.stringify({
    text: `*${slackText(heading)}*\n${slackText(notice.detail)}\n<${url}|Open in Bulkhead>`,
  });
}

/** Signed as the Standard Webhooks specification has it, so its libraries can verify. */
function signatureHeaders(secret: string, id: string, body: string) {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = createHmac('sha256', Buffer.from(secret.slice(SECRET_PREFIX.length), 'base64'))
    .update(`${id}.${timestamp}.${body}`)
    .digest('base64');
  return { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': `v1,${signature}` };
}

export function createWebhooks(store: Store, sealer: Sealer, consoleUrl: string) {
  /** Returns what went wrong, or null. The URL is a secret, and so never part of it. */
  async function post(webhook: Webhook, delivery: { id: string; notice: string }): Promise<string | null> {
    try {
      const { url, secret } = await sealer.open<{ url: string; secret: string }>(webhook.sealed);
      const body = bodyFor(webhook, JSON.parse(delivery.notice), consoleUrl);
      const headers = { 'content-type': 'application/json', ...signatureHeaders(secret, delivery.id, body) };
      const response = await fetch(url, {
        method: 'POST',
        headers,
        body,
        redirect: 'manual',
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      await response.body?.cancel();
      return response.ok ? null : `It answered ${response.status}.`;
    } catch (error) {
      return error instanceof TypeError
        ? `It cannot be reached (${codeOf(error.cause) ?? 'no connection'}).`
        : messageOf(error);
    }
  }

  return {
    async create(
      grant: DeploymentGrant,
      { url, ...settings }: Pick<Webhook, 'name' | 'format' | 'minSeverity'> & { url: string },
    ) {
      const secret = SECRET_PREFIX + randomBytes(32).toString('base64');
      return {
        ...(await store
          .webhooks(grant)
          .create({ ...settings, host: new URL(url).host, sealed: await sealer.seal({ url, secret }) })),
        secret,
      };
    },

    async test(grant: DeploymentGrant, id: string) {
      const notice: Notice = {
        event: 'test',
        alertId: '',
        rule: 'test',
        title: 'A test from Bulkhead',
        severity: 'info',
        tenantId: null,
        detail: 'Alerts will arrive here.',
        at: new Date().toISOString(),
      };
      const { webhook, delivery } = await store.webhooks(grant).beginTest(id, JSON.stringify(notice));
      const error = await post(webhook, delivery);
      await store.webhooks(grant).noteAttempt(delivery.id, error, null);
      return { ok: error === null, error };
    },

    /** Each webhook gets its notices in order, and one that is down holds up no other. */
    async deliver(grant: DeploymentGrant) {
      const webhooks = store.webhooks(grant);
      async function drain(webhook: Webhook) {
        for (const delivery of await webhooks.waiting(webhook.id)) {
          if (delivery.nextAt && delivery.nextAt > new Date()) return;
          const error = await post(webhook, delivery);
          const retries = error !== null && delivery.attempts + 1 < RETRY.attempts;
          await webhooks.noteAttempt(
            delivery.id,
            error,
            retries ? fromNow(Math.min(RETRY.firstMs * 2 ** delivery.attempts, RETRY.longestMs)) : null,
          );
          if (retries) return;
        }
      }
      await Promise.all((await webhooks.all()).map(drain));
    },
  };
}
