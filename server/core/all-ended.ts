/** As `Promise.all`, but a failure waits for the others, so that none is still at work when the caller goes on. */
export async function allEnded<const Work extends readonly unknown[]>(work: Work) {
  await Promise.allSettled(work);
  return Promise.all(work);
}
