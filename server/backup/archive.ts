import { createHash } from 'node:crypto';
import { pipeline, Readable, type Transform } from 'node:stream';
import { createGunzip, createGzip } from 'node:zlib';
import { messageOf, Refusal } from '@/server/core/errors';
import { LIMITS } from '@/server/core/limits';
import type { RowPage } from '@/server/store/dump';
import type { Cipher } from './cipher';
import { type Manifest, type Part, readManifest, writeManifest } from './manifest';
import { linesOfPage, pagesOf, recordsIn } from './part-pages';
import { isMissing, type Target } from './target';

const MANIFEST = 'manifest.json';
const BACKUP_ID = /^\d{8}T\d{9}Z$/;

/** Ids sort by time. */
export const backupIdAt = (time: Date) => time.toISOString().replace(/[-:.]/g, '');

export const unusable = (id: string, cause: string) =>
  new Refusal('CONFLICT', `Backup ${id} cannot be used: ${cause}. Nothing was changed.`);

/** An error on either side ends both, and reaches whoever reads the result. */
const piped = (source: Readable, transform: Transform) => pipeline(source, transform, () => {});

/** Stops once it has more than the limit. */
async function readUpTo(mostBytes: number, stream: Readable) {
  const pieces: Buffer[] = [];
  let size = 0;
  for await (const piece of stream) {
    pieces.push(piece);
    size += piece.length;
    if (size > mostBytes) break;
  }
  return Buffer.concat(pieces);
}

/** Parts are written at level 1, which packs even one repeated byte no more than 230 to 1. */
async function* unpacked(packed: Readable) {
  const gunzip = createGunzip({ chunkSize: 2 ** 18 });
  let size = 0;
  for await (const piece of piped(packed, gunzip)) {
    size += piece.length;
    if (size > 2 ** 20 + LIMITS.backupInflation * gunzip.bytesWritten)
      throw new Error(`it unpacks to more than ${LIMITS.backupInflation} times its size`);
    yield piece;
  }
}

export type Listed =
  | { id: string; manifest: Manifest }
  | { id: string; manifest?: undefined; fault: string; isUnfinished: boolean };

/** The backups in a target. Each is a folder of parts, with a manifest that is written last. */
export class Archive {
  constructor(
    readonly target: Target,
    readonly cipher: Cipher,
  ) {}

  /** Newest first. */
  async list(): Promise<Listed[]> {
    const ids = (await this.target.list('')).filter((name) => BACKUP_ID.test(name));
    const listed: Listed[] = [];
    for (const id of ids.sort().reverse()) listed.push(await this.open(id));
    return listed;
  }

  async open(id: string): Promise<Listed> {
    const bytes = await this.target
      .get(`${id}/${MANIFEST}`)
      .then((stored) => readUpTo(LIMITS.backupManifestBytes, stored))
      .catch((error) => (isMissing(error) ? undefined : Promise.reject(error)));
    if (!bytes)
      return { id, fault: 'it has no manifest, so it is unfinished or cut off', isUnfinished: true };
    try {
      return { id, manifest: { ...readManifest(bytes), id } };
    } catch (error) {
      return { id, fault: messageOf(error), isUnfinished: false };
    }
  }

  saveManifest(manifest: Manifest) {
    return this.target.put(
      `${manifest.id}/${MANIFEST}`,
      Readable.from([Buffer.from(writeManifest(manifest))]),
    );
  }

  async writePart(id: string, stream: string, name: Part['name'], pages: AsyncIterable<RowPage>) {
    const file = `${stream}/${name}.jsonl.gz${this.cipher.suffix}`;
    const hash = createHash('sha256');
    let [bytes, records] = [0, 0];
    async function* lines() {
      for await (const page of pages) {
        records += recordsIn(name, page);
        for (const line of linesOfPage(page)) yield Buffer.from(line);
      }
    }
    async function* measured(stored: Readable) {
      for await (const piece of stored) {
        hash.update(piece);
        bytes += piece.length;
        yield piece;
      }
    }
    const compressed = piped(
      Readable.from(lines(), { objectMode: false }),
      createGzip({ level: 1, chunkSize: 2 ** 18 }),
    );
    await this.target.put(
      `${id}/${file}`,
      Readable.from(measured(await this.cipher.encrypt(compressed)), { objectMode: false }),
    );
    return { stream, name, file, sha256: hash.digest('hex'), bytes, records };
  }

  async verifyPart(id: string, { file, sha256, bytes }: Part) {
    const hash = createHash('sha256');
    let size = 0;
    try {
      for await (const piece of await this.target.get(`${id}/${file}`)) {
        hash.update(piece);
        size += piece.length;
      }
    } catch (error) {
      throw isMissing(error) ? unusable(id, `${file} is missing`) : error;
    }
    if (size < bytes) throw unusable(id, `${file} is cut off`);
    if (hash.digest('hex') !== sha256) throw unusable(id, `${file} does not match its checksum`);
  }

  /** The checksum is checked first, so nothing damaged is ever parsed. */
  async *readPart(id: string, part: Part): AsyncGenerator<RowPage> {
    await this.verifyPart(id, part);
    const stored = await this.target.get(`${id}/${part.file}`);
    try {
      yield* pagesOf(part, unpacked(await this.cipher.decrypt(part.file, stored)));
    } finally {
      stored.destroy();
    }
  }

  /** The manifest goes first, so that a crash leaves spare files and never a broken backup. */
  async dropParts(manifest: Manifest, doomed: Part[]) {
    const parts = manifest.parts.filter((part) => !doomed.includes(part));
    if (parts.length === 0) {
      await this.target.remove(`${manifest.id}/${MANIFEST}`);
      return this.target.remove(manifest.id);
    }
    if (doomed.length > 0) await this.saveManifest({ ...manifest, parts });
    for (const { file } of doomed) await this.target.remove(`${manifest.id}/${file}`);
  }
}
