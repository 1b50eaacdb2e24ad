/** `fetch`, but with words for the failures that are not the server's own answer, which is always JSON. */
export async function reachServer(url: RequestInfo | URL, init?: RequestInit) {
  const response = await fetch(url, init).catch((cause: unknown) => {
    throw init?.signal?.aborted ? cause : new Error('The server cannot be reached.', { cause });
  });
  if (response.headers.get('content-type')?.includes('json')) return response;
  throw new Error(`The server cannot be reached: something in front of it answered ${response.status}.`);
}
