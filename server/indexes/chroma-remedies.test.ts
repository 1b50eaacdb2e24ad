import { expect, test } from 'vitest';
import { Remedies } from './chroma-remedies';

function remediesAt(seconds, meanwhile = (_remedies) => {}) {
  const remedies = new Remedies();
  return seconds.map((second) => {
    remedies.noteFailedWrite();
    meanwhile(remedies);
    return remedies.next(second * 1000);
  });
}

test('a Chroma that writes is left alone', () => {
  const remedies = new Remedies();
  remedies.noteFailedWrite();
  remedies.noteFreshProcess();
  expect(remedies.next()).toBeUndefined();
});

test('failures that restarts do not cure end in one wipe, and then a pause', () => {
  expect(remediesAt([0, 5, 10, 15, 300, 620])).toEqual([
    'restart',
    'restart',
    'wipe',
    undefined,
    undefined,
    'restart',
  ]);
});

test('rare failures, and those on a full disk, never cost a wipe', () => {
  expect(remediesAt([0, 100, 200, 300])).not.toContain('wipe');
  expect(remediesAt([0, 5, 10, 15], (remedies) => remedies.noteFullDisk())).not.toContain('wipe');
});
