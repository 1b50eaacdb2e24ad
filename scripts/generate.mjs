import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, runTool } from './steps.mjs';

const GENERATED = 'server/store/generated';

/**
 * Prisma ties a client to one engine, so PostgreSQL's comes from a copy of the schema.
 * Enums become strings there, as they are in SQLite, so that one migration serves both.
 * @param {string} schema
 */
function forPostgres(schema) {
  const enums = [...schema.matchAll(/^enum (\w+)/gm)].map(([, name]) => name);
  return schema
    .replace('"sqlite"', '"postgresql"')
    .replace(`"../${GENERATED}"`, '"./postgres"')
    .replace(/^enum \w+ \{[^}]*\}/gm, '')
    .replace(new RegExp(`^( +\\w+ +)(${enums.join('|')})\\b`, 'gm'), '$1String');
}

/** @param {string} schema */
const generateFrom = (schema) =>
  // Naming any program as the schema engine stops Prisma from downloading one, which `generate` does not use.
  runTool('prisma/build/index.js', ['generate', '--no-hints', '--schema', schema], {
    PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
    CHECKPOINT_DISABLE: '1',
  });

export function generate() {
  const [source, copy] = ['prisma/schema.prisma', `${GENERATED}/postgres.prisma`];
  rmSync(join(ROOT, GENERATED), { recursive: true, force: true });
  mkdirSync(join(ROOT, GENERATED));
  if (!generateFrom(source)) return false;
  writeFileSync(join(ROOT, copy), forPostgres(readFileSync(join(ROOT, source), 'utf8')));
  return generateFrom(copy);
}
