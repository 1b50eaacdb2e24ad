import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sortBy } from 'es-toolkit';
import { listPaths } from '@/cli/push/list-paths';
import { sha256 } from '@/server/core/ids';
import { cleanFileText, decodeText } from '@/server/core/text';
import { ask, inHome, untilEmbedded } from './home';

const SAMPLE = 200;
const SOURCE = /\.([cm]?[jt]sx?|py|go|rs|rb|php|sh)$/;
/** Independent of the chunker, so that a function that it misses counts against it. */
const DEFINITION =
  /^\s*(?:(?:export|default|async|pub|public|private|static)\s+)*(?:(?:function\*?|def|func|fn)\s+([\w$]+)\s*[(<]|const ([\w$]+) = (?:async )?\([^()]*\) =>)/;

function definitionsIn(folder: string, path: string) {
  const lines = cleanFileText(decodeText(readFileSync(join(folder, path)))).split('\n');
  return lines.flatMap((text, at) => {
    const [, declared, assigned] = DEFINITION.exec(text) ?? [];
    const name = declared ?? assigned;
    return name ? [{ name, path, line: at + 1 }] : [];
  });
}

/** How often a search for a function's name puts the lines of its definition first. */
export async function measureNames(folder: string, settings) {
  const paths = await listPaths(folder, false);
  const all = paths.filter((path) => SOURCE.test(path)).flatMap((path) => definitionsIn(folder, path));
  const unique = [...Map.groupBy(all, ({ name }) => name).values()].flatMap((same) =>
    same.length === 1 ? same : [],
  );
  const sample = sortBy(unique, [({ name }) => sha256(name)]).slice(0, SAMPLE);
  if (sample.length === 0) throw new Error(`${folder} holds no function with a name of its own.`);

  return inHome(settings, async (agent, server) => {
    const pushed = await server.cli(agent, ['push', folder, '--repo', 'repo', '--no-wait', '--json']);
    if (pushed.code !== 0) throw new Error(pushed.stderr);
    await untilEmbedded(agent);
    const modes = {};
    for (const mode of ['keyword', 'vector', 'hybrid']) {
      const missed = [];
      for (const { name, path, line } of sample) {
        const [first] = await ask(agent, { query: name, mode });
        if (first?.sourcePath !== path || line < first.lineStart || line > first.lineEnd) missed.push(name);
      }
      modes[mode] = { first: 1 - missed.length / sample.length, missed };
    }
    const [{ fileCount }] = (await agent.trpc.repos.list.query({})).items;
    return { documents: fileCount, queries: sample.length, modes };
  });
}
