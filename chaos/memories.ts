// Operations on memories, each with the checks of its answer.
import { COMMON_WORD, markOf, noteText } from './content';
import { checkDegradation } from './files';
import { Register } from './register';

/** So that one answer can hold all of a session. Every tenant and agent uses the same session names. */
const SESSION_MEMORIES = 20;

function openSession({ sessions }) {
  if ((sessions.at(-1)?.memories.length ?? SESSION_MEMORIES) === SESSION_MEMORIES)
    sessions.push({ id: `session-${sessions.length}`, memories: [] });
  return sessions.at(-1);
}

export async function remember({ client }, as, agent, visibility) {
  const session = openSession(agent.tenant);
  const name = `${session.id} note ${session.memories.length}`;
  const mark = markOf(agent.tenant.slug, visibility === 'team' ? 'team' : agent.name);
  const memory = {
    author: agent,
    mark,
    text: noteText(mark, name, as.random),
    register: new Register(false),
  };
  session.memories.push(memory);
  const write = memory.register.begin(true);
  const answer = await client.call(as, agent, 'memories.add', {
    prompt: 'Note this.',
    thought: 'Noting it.',
    response: memory.text,
    sessionId: session.id,
    idempotencyKey: name,
    visibility,
  });
  write.end(answer !== undefined);
  memory.id = answer?.value.id;
  return answer && memory;
}

export const askToForget = ({ client }, as, agent, { id }) =>
  client.call({ ...as, mayBeRefused: 'not found' }, agent, 'memories.remove', { id });

export async function forget(run, as, memory) {
  const write = memory.register.begin(false);
  const answer = await askToForget(run, as, memory.author, memory);
  // On a retry, "not found" may be the work of the attempt before.
  if (!answer?.refusal || answer.tries > 1) return write.end(answer !== undefined);
  write.withdraw();
  const mayBeGone = memory.register.possible(answer).includes(false);
  run.verdict.check('durability', mayBeGone, () => `"${memory.text}" was gone before it was deleted`);
}

/** For a session that takes no more memories. */
export async function purge({ client }, as, agent, { id, memories }) {
  const writes = memories
    .filter(({ author }) => author === agent)
    .map(({ register }) => register.begin(false));
  const answer = await client.call(as, agent, 'memories.purgeSession', { sessionId: id });
  for (const write of writes) write.end(answer !== undefined);
}

function compare({ verdict }, agent, session, answer, found, { what, ifMissing, ifRevived }) {
  const texts = found.map(({ response }) => response);
  const visible = session.memories.filter(({ mark }) => agent.reads.includes(mark));
  const wrong = visible.filter(
    ({ text, register }) => !register.possible(answer).includes(texts.includes(text)),
  );
  const missing = wrong.find(({ text }) => !texts.includes(text));
  const extra =
    wrong.find(({ text }) => texts.includes(text))?.text ??
    texts.find((text, at) => texts.indexOf(text) < at || !visible.some((memory) => memory.text === text));
  verdict.check(ifMissing, !missing, () => `${what} lacks "${missing.text}"`);
  verdict.check(ifRevived, !extra, () => `${what} has "${extra}", which is deleted, doubled or unknown`);
}

export async function readSession(run, as, agent, session, oracle = 'durability') {
  const answer = await run.client.call(as, agent, 'memories.ofSession', { sessionId: session.id });
  if (!answer) return undefined;
  const what = `${agent.label}'s list of ${session.id} (${answer.where})`;
  compare(run, agent, session, answer, answer.value.memories, { what, ifMissing: oracle, ifRevived: oracle });
  return answer;
}

export async function recall(run, as, agent, session, query = COMMON_WORD) {
  const input = { query, sessionId: session.id, nResults: SESSION_MEMORIES };
  const answer = await run.client.call(as, agent, 'memories.search', input);
  if (!answer) return undefined;
  const what = `${agent.label}'s search of ${session.id} for "${query}" (${answer.where})`;
  checkDegradation(run, answer, what);
  if (query !== COMMON_WORD && answer.value.degradedReason) return answer;
  compare(run, agent, session, answer, answer.value.results, {
    what,
    ifMissing: 'indexes',
    ifRevived: 'durability',
  });
  return answer;
}
