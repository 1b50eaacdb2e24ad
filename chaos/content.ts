// Every text names its tenant and owner. All else is common to all tenants, so that a leak would rank well.
import { range } from 'es-toolkit';

/** In every text. */
export const COMMON_WORD = 'ledger';
/** In none, so only vectors answer it. */
export const UNKNOWN_WORD = 'zzyzx';

const WORDS =
  `anchor ballast beacon berth bilge bow buoy cargo chart compass crane deck dock ferry freight galley
  gangway harbour hatch helm hull jetty keel lantern lock manifest mast mooring pier pilot quay rudder sail signal
  sluice stern tide tug wake wharf`.split(/\s+/);

export const someWords = (random, count) =>
  range(count)
    .map(() => random.oneOf(WORDS))
    .join(' ');

/** `owner` is an agent's name, or `team`. */
export const markOf = (slug, owner) => `${slug}/${owner}`;
export const marksIn = (text) => [...text.matchAll(/\[\[([\w/-]+)\]\]/g)].map(([, mark]) => mark);

export const noteText = (mark, name, random) =>
  `The ${COMMON_WORD} of [[${mark}]], ${name}: ${someWords(random, 12)}.`;

/** A file's next version, as its chunks. Some stay as they were, which the server keeps without embedding again. */
export function nextVersion({ mark, path, register }, random) {
  const version = register.writes.length;
  return range(random.between(2, 5)).map(
    (part) =>
      (part > 0 && random.chance(0.3) && register.lastSent[part]) ||
      `# Part ${part}\n\n${noteText(mark, `${path} version ${version}`, random)}`,
  );
}

export const fileText = (chunks) => `${chunks.join('\n\n')}\n`;
