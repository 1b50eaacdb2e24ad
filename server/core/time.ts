export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

export const fromNow = (milliseconds: number) => new Date(Date.now() + milliseconds);

export const startOfHour = (time: Date) => new Date(time.getTime() - (time.getTime() % HOUR_MS));
