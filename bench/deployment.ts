import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { SHARED_TENANT } from '@/server/core/access';
import { TestServer } from '@/test/support/server';
import { say } from './measure';
import { cache, pushPieces, untilIndexed } from './pieces';

const KEPT_VECTORS = join(cache, 'bench/vectors.db');

function withKeptVectors(server, statement) {
  mkdirSync(join(cache, 'bench'), { recursive: true });
  const database = new Sqlite(join(server.home, 'db/bulkhead.db'));
  database.prepare('ATTACH ? AS kept').run(KEPT_VECTORS);
  database.exec(`CREATE TABLE IF NOT EXISTS kept.Vector (textHash, model, windows, data, PRIMARY KEY (textHash, model));
    ${statement}`);
  database.close();
}

/**
 * A server that holds the tenants' pieces, fully indexed. They are pushed while it has no model and then given
 * the vectors of earlier runs, so it embeds only what no run has.
 */
export async function loadDeployment(tenants, settings, cleanUp) {
  const server = await TestServer.start({ ...settings, BULKHEAD_EMBED_MODEL: 'none' });
  cleanUp(() => server.dispose());
  const agents = new Map();
  for (const [slug, pieces] of tenants) {
    agents.set(slug, await (slug === SHARED_TENANT ? server.agent(slug) : server.tenant({ slug })));
    await pushPieces(agents.get(slug), pieces);
  }
  await server.stop();
  withKeptVectors(
    server,
    `INSERT OR IGNORE INTO main.Vector (scopeId, textHash, model, windows, data)
     SELECT scopeId, textHash, model, windows, data FROM Chunk JOIN kept.Vector USING (textHash)`,
  );
  const [{ lacking }] = await server.sql(
    'SELECT (SELECT count(*) FROM Chunk) - (SELECT count(*) FROM Vector) AS lacking',
  );
  if (lacking > 0) say(`Embedding ${lacking} chunks, which later runs find in ${KEPT_VECTORS}…`);
  await server.start({ BULKHEAD_EMBED_MODEL: '' });
  await untilIndexed(server);
  withKeptVectors(
    server,
    'INSERT OR IGNORE INTO kept.Vector SELECT textHash, model, windows, data FROM main.Vector',
  );
  return { server, agents };
}

/** A tenant's chunks as the server stored them, each with the vector of its first window. */
export const storedChunks = async (server, slug) =>
  (
    await server.sql(
      `SELECT Chunk.id, sourcePath, content, windows, data FROM Scope JOIN Chunk ON Chunk.scopeId = Scope.id
       JOIN Vector USING (scopeId, textHash) WHERE tenantId = ? AND substrate = 'kb' ORDER BY seq`,
      slug,
    )
  ).map(({ windows, data, ...chunk }) => ({
    ...chunk,
    vector: new Float32Array(new Uint8Array(data).buffer, 0, data.length / 4 / windows),
  }));
