// Fills the cache folder with the embedding model, so that a server needs no network to start.
import { readSettings } from '@/server/core/settings';
import { findModel } from '@/server/embedding/model-files';

const { folder } = await findModel(readSettings(process.env), () => {});
console.error(`The model is in ${folder}.`);
