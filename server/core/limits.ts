const KiB = 1024;
const MiB = 1024 * KiB;

/** Every stated limit. `docs/limits.md` is checked against this table. */
export const LIMITS = {
  pushBodyBytes: 128 * MiB,
  otherBodyBytes: 1 * MiB,
  bodyBytesInFlight: 256 * MiB,
  jsonDepth: 64,
  jsonValues: 5_000_000,
  callsPerBatch: 20,
  pushedFileBytes: 20 * MiB,
  entriesPerPush: 100_000,
  recordsPerPush: 500_000,
  reposPerPush: 100,
  chunksPerFile: 200_000,
  recordCharacters: 86 * KiB,
  recordMetadataCharacters: 32 * KiB,
  pathCharacters: 1024,
  repoSlugCharacters: 200,
  memoryCharacters: 1_000_000,
  queryCharacters: 4000,
  searchResults: 100,
  pushWaitMs: 20_000,
  failedAuthenticationsPerMinute: 300,
  signInAttemptsPerQuarterHour: 10,
} as const;
