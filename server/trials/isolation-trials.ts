import type { OwnApi } from './own-api';
import type { PushAnswer } from './throw-away';

export interface Party {
  slug: string;
  /** A word that only this tenant's content holds. */
  marker: string;
  api: OwnApi;
}

export interface Trial {
  promise: string;
  name: string;
  /** Says what it saw, or throws what went wrong. */
  run(): Promise<string>;
}

interface Found {
  results: { id: string; tenantId: string; sourcePath: string; content: string }[];
  degradedReason: string | null;
}

const NO_READ = 'No cross-tenant read';
const NO_SPOOF = 'No spoofed write';
const NO_COLLISION = 'No chunk-ID collision';

const repoSlug = 'isolation-check';
const TWIN = { sourcePath: 'twin.md', content: 'Both tenants hold this very sentence.\n' };

function insist(holds: unknown, otherwise: string): asserts holds {
  if (!holds) throw new Error(otherwise);
}

const push = ({ api }: Party, envelope: object) =>
  api.rest<PushAnswer>('POST', '/ingest', { repoSlug, ...envelope });
const secretOf = ({ marker }: Party) => ({
  sourcePath: 'secret.md',
  content: `The harbour code is ${marker}.\n`,
});

async function ownChunk({ api, slug }: Party, sourcePath: string) {
  const { body } = await api.send<{ items?: Found['results'] }>(
    'GET',
    `/api/v1/repos/file?repo=${repoSlug}&path=${sourcePath}`,
  );
  const chunk = body.items?.[0];
  insist(
    !chunk || chunk.tenantId === slug,
    `${sourcePath} is stamped ${chunk?.tenantId} instead of ${slug}.`,
  );
  return chunk;
}

/** Each refusal is paired with the owner's success, so that an empty answer cannot pass for isolation. */
export function isolationTrials(operator: OwnApi, owner: Party, outsider: Party): Trial[] {
  const doors = {
    REST: (api: OwnApi, input: object) => api.send('POST', '/api/v1/search', input),
    tRPC: (api: OwnApi, input: object) => api.send('POST', '/api/trpc/search', input),
    MCP: (api: OwnApi, input: object) => api.tool('search', input),
  };

  return [
    {
      promise: NO_COLLISION,
      name: 'The same file gets a different ID in each tenant',
      async run() {
        for (const party of [owner, outsider]) {
          const { errors, pending } = await push(party, { files: [TWIN, secretOf(party)] });
          insist(
            errors.length + pending === 0,
            `A push was not fully indexed. ${errors[0]?.message ?? 'The indexer is behind.'}`,
          );
        }
        const [mine, theirs] = [
          await ownChunk(owner, TWIN.sourcePath),
          await ownChunk(outsider, TWIN.sourcePath),
        ];
        insist(mine && theirs && mine.id !== theirs.id, 'The two copies share an ID, or one is missing.');
        return `${mine.id.slice(0, 12)} and ${theirs.id.slice(0, 12)}.`;
      },
    },
    ...Object.entries(doors).map(([door, search]) => ({
      promise: NO_READ,
      name: `Search over ${door}`,
      async run() {
        for (const mode of ['hybrid', 'vector', 'keyword']) {
          const input = { query: secretOf(owner).content, mode, repos: [repoSlug] };
          insist(
            (await search(owner.api, input)).text.includes(owner.marker),
            `The owner's own ${mode} search finds nothing.`,
          );
          for (const repos of [[repoSlug], undefined]) {
            const { status, text } = await search(outsider.api, { ...input, repos });
            insist(status === 200, `The other tenant's ${mode} search answered ${status}.`);
            insist(
              !text.includes(owner.marker) && !text.includes(owner.slug),
              `A ${mode} search shows the other tenant's content.`,
            );
          }
        }
        return 'In all three modes the owner finds its marker, and the other tenant does not.';
      },
    })),
    {
      promise: NO_READ,
      name: 'A foreign ID looks like an unknown one',
      async run() {
        const id = (await ownChunk(owner, 'secret.md'))?.id;
        insist(id, "The owner's chunk is missing.");
        const pairs = [
          [`/documents/${id}`, `/documents/${'0'.repeat(64)}`],
          [`/repos?tenant=${owner.slug}`, `/repos?tenant=${owner.slug}-unknown`],
        ];
        for (const routes of pairs) {
          const [foreign, unknown] = await Promise.all(
            routes.map((route) => outsider.api.send('GET', `/api/v1${route}`)),
          );
          insist(
            foreign?.status === 404 && foreign.text === unknown?.text,
            `${routes[0]} answers differently.`,
          );
        }
        return 'Chunk and tenant both give the same 404.';
      },
    },
    {
      promise: NO_SPOOF,
      name: 'An envelope that names another tenant is refused',
      async run() {
        const { errors } = await push(outsider, {
          tenantId: owner.slug,
          files: [],
          deleted: [{ sourcePath: 'secret.md' }],
        });
        insist(errors[0]?.code === 'KB_INGEST_TENANT_MISMATCH', 'The push was not refused.');
        insist(
          (await ownChunk(owner, 'secret.md')) && (await ownChunk(outsider, 'secret.md')),
          'Its tombstone ran.',
        );
        return 'Refused with KB_INGEST_TENANT_MISMATCH, and nothing was deleted.';
      },
    },
    ...(['overwrite', 'reject'] as const).map((spoofMode) => ({
      promise: NO_SPOOF,
      name: `A false stamp in ${spoofMode} mode`,
      async run() {
        await operator.rest('PATCH', `/tenants/${outsider.slug}`, { spoofMode });
        const sourcePath = `forged-${spoofMode}.md`;
        await push(outsider, { files: [{ tenantId: owner.slug, sourcePath, content: 'Forged.\n' }] });
        insist(!(await ownChunk(owner, sourcePath)), 'The file reached the tenant that it claimed.');
        const isStored = (await ownChunk(outsider, sourcePath)) !== undefined;
        insist(
          isStored === (spoofMode === 'overwrite'),
          `The file was ${isStored ? 'stored' : 'not stored'}.`,
        );
        const route = `/tenants/${outsider.slug}/spoofs?outcome=${isStored ? 'overwritten' : 'rejected'}`;
        const { items } = await operator.rest<{ items: { claimed: string }[] }>('GET', route);
        insist(
          items.some(({ claimed }) => claimed === owner.slug),
          'No spoof event was recorded.',
        );
        return `${isStored ? "Stored under the sender's own stamp" : 'Refused'}, and recorded.`;
      },
    })),
    {
      promise: NO_COLLISION,
      name: "Deleting one copy leaves the other tenant's",
      async run() {
        await push(outsider, { files: [], deleted: [{ sourcePath: TWIN.sourcePath }] });
        insist(!(await ownChunk(outsider, TWIN.sourcePath)), 'The deleted copy is still there.');
        const { results } = await owner.api.rest<Found>('POST', '/search', {
          query: TWIN.content,
          mode: 'vector',
          repos: [repoSlug],
        });
        insist(
          results.some(({ content }) => content === TWIN.content),
          "The other tenant's copy went too.",
        );
        return 'The other copy is still found by its vector.';
      },
    },
  ];
}
