import { uniq } from 'es-toolkit';
import { fits, type TokenWindow } from '@/server/core/split';
import type { Section } from '@/server/ingest/section';
import type { Definition } from './outline';

/** Less says too little to be found by meaning. */
const TINY_TOKENS = 24;
/** Bounds a run of tiny definitions, so that an edit to one embeds few others again. */
const MAX_MERGED = 6;
const ALWAYS_OPENED = new Set(['class', 'impl', 'module', 'namespace']);
const ONLY_CLOSES = /^(?:[\s)\]};,]|end\b)*$/;

/** Lines, and the innermost definition that they belong to. */
interface Stretch {
  text: string;
  owner: Definition | undefined;
  /** False between and after the owner's members. */
  opensOwner: boolean;
}

/** Classes are cut into their members, and anything else only if it is over the window. */
function stretchesOf(text: string, definitions: Definition[], window: TokenWindow) {
  const stretches: Stretch[] = [];
  const open: { definition: Definition; isCut: boolean }[] = [];
  let done = 0;
  function advance(to: number, owner: Definition | undefined) {
    if (to <= done) return;
    stretches.push({ text: text.slice(done, to), owner, opensOwner: !!owner && done <= owner.nameAt });
    done = to;
  }
  function closeUpTo(offset: number) {
    for (let last = open.at(-1); last && last.definition.end <= offset; last = open.at(-1)) {
      advance(last.definition.end, last.definition);
      open.pop();
    }
  }

  for (const definition of definitions) {
    const { start, afterComments, end, kind } = definition;
    closeUpTo(start);
    const outer = open.at(-1);
    const sharesALine = start < done || (outer && start <= outer.definition.nameAt);
    // A chunk names one class, so each class needs a chunk for the hierarchy to be whole.
    if (sharesALine || (outer && !outer.isCut && kind !== 'class')) continue;
    advance(start, outer?.definition);
    const isLong = !fits(text.slice(start, end), window);
    // Where there must be a cut, one below a long comment keeps the signature with its body.
    if (isLong && !fits(text.slice(start, afterComments), { ...window, tokens: window.tokens / 3 }))
      advance(afterComments, definition);
    open.push({ definition, isCut: isLong || ALWAYS_OPENED.has(kind) });
  }
  closeUpTo(text.length);
  advance(text.length, undefined);
  return stretches;
}

const textOf = (stretches: Stretch[]) => stretches.map(({ text }) => text).join('');
const definedIn = (stretches: Stretch[]) =>
  stretches.flatMap(({ owner, opensOwner }) => (opensOwner && owner) || []);

/** Decided between neighbours, so that an edit regroups nothing far away. */
function belongsWith(group: Stretch[], next: Stretch, window: TokenWindow) {
  const isTiny = ({ text }: Stretch) => fits(text, { ...window, tokens: TINY_TOKENS });
  if (!next.opensOwner && next.text.length < 200 && ONLY_CLOSES.test(next.text)) return true;
  const defined = definedIn(group);
  const isLoose = defined.length === 0 && group.every(isTiny);
  const isTinyRun = group.every(isTiny) && isTiny(next) && defined.length < MAX_MERGED;
  const isWanted = next.opensOwner
    ? isLoose || (isTinyRun && defined[0]?.className === next.owner?.className)
    : isTiny(next);
  return isWanted && fits(textOf(group) + next.text, window);
}

/** Cuts source text along its definitions. Joined, the sections are the text again. */
export function codeSections(text: string, definitions: Definition[], window: TokenWindow): Section[] {
  const groups: Stretch[][] = [];
  for (const stretch of stretchesOf(text, definitions, window)) {
    const group = groups.at(-1);
    if (group && belongsWith(group, stretch, window)) group.push(stretch);
    else groups.push([stretch]);
  }
  return groups.map((group) => {
    const defined = definedIn(group);
    const main = defined[0] ?? group[0]?.owner;
    // A small class goes by its own name, not by its members'.
    const peers = defined.filter(({ kind }) => (kind === 'method') === (main?.kind === 'method'));
    return {
      text: textOf(group),
      name: uniq(peers.map(({ name }) => name)).join(', ') || (main?.name ?? ''),
      kind: main?.kind ?? 'code',
      className: main?.className,
      extends: main?.extends,
    };
  });
}
