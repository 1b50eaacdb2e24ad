import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { startMockEmbedder } from '@/test/support/embedder';
import { serve } from '@/test/support/http';
import { ended } from '@/test/support/lifecycle';
import { ROOT } from '@/test/support/server';

const none = () => ({});
const ofVictim = ({ tenant }) => ({ tenant });

export const backupCases = {
  'backups.list': { input: none },
  'backups.create': { input: none },
  'backups.export': { input: ofVictim },
  'backups.drill': { input: none },
  'restores.preview': { input: ofVictim },
  'restores.start': { input: ({ tenant }) => ({ tenant, confirm: tenant }) },
  'restores.undo': {
    input: async ({ server, tenant }) => ({
      id: (await ended(server, server.operator.trpc.restores.start.mutate({ tenant, confirm: tenant }))).id,
    }),
  },
  'imports.list': { input: none },
  'imports.start': {
    input({ server }) {
      cpSync(
        join(ROOT, 'test/fixtures/compat/backup-2026-01-02T03-00-00.000Z'),
        join(server.home, 'imports/bundle'),
        { recursive: true },
      );
      return { name: 'bundle' };
    },
  },
  'jobs.list': { input: none },
  'jobs.get': {
    input: async ({ server }) => ({
      id: (await ended(server, server.operator.trpc.backups.drill.mutate())).id,
    }),
  },
};

async function newAlert({ server }) {
  const spoofer = await server.tenant({ spoofMode: 'reject' });
  await spoofer.trpc.ingest.mutate({ files: new Array(50).fill({ tenantId: 'globex' }) });
  await server.operator.trpc.alerts.check.query();
  const { items } = await server.operator.trpc.alerts.list.query({});
  return { id: items.find(({ tenantId }) => tenantId === spoofer.slug).id };
}

async function webhook() {
  const { url, close } = await serve((_, response) => response.end());
  onTestFinished(close);
  return { name: 'Pager', url, format: 'generic', minSeverity: 'critical' };
}

const newWebhook = async ({ operator }) => ({
  id: (await operator.trpc.webhooks.create.mutate(await webhook())).id,
});

export const alertCases = {
  'alerts.list': { input: none },
  'alerts.check': { input: none },
  'alerts.acknowledge': { input: newAlert },
  'alerts.silence': { input: async (world) => ({ ...(await newAlert(world)), hours: 1 }) },
  'alerts.resolve': { input: newAlert },
  'alerts.rules': { input: none },
  'alerts.setSeverity': { input: () => ({ rule: 'spoof-burst', severity: 'info' }) },
  'alerts.resyncBoard': { input: none },
  'webhooks.list': { input: none },
  'webhooks.create': { input: webhook },
  'webhooks.test': { input: newWebhook },
  'webhooks.remove': { input: newWebhook },
};

/** It takes the test text and then fails, so the change never ends and the model stays. */
async function stuckModel() {
  const embedder = await startMockEmbedder();
  onTestFinished(embedder.close);
  embedder.fault = ([text]) => text !== 'A test.' && 401;
  return { provider: 'openai', model: 'mock', url: embedder.settings.BULKHEAD_EMBED_URL };
}

export const embeddingCases = {
  'embedding.status': { input: none },
  'embedding.change': {
    input({ operator }) {
      onTestFinished(() => operator.trpc.embedding.cancel.mutate());
      return stuckModel();
    },
  },
  'embedding.cancel': {
    input: async ({ operator }) => operator.trpc.embedding.change.mutate(await stuckModel()).then(none),
  },
};
