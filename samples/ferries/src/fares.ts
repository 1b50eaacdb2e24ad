export type Traveller = 'adult' | 'child' | 'cyclist';

const BASE_FARE_CENTS: Record<Traveller, number> = { adult: 640, child: 320, cyclist: 780 };

/** Island residents pay half. A return costs less than two singles. */
export function fareInCents(traveller: Traveller, options: { resident: boolean; isReturn: boolean }): number {
  const single = BASE_FARE_CENTS[traveller] * (options.resident ? 0.5 : 1);
  return Math.round(options.isReturn ? single * 1.8 : single);
}

/** A crossing that leaves over an hour late is refunded in full, and over 20 minutes late by half. */
export function refundForDelay(paidCents: number, delayMinutes: number): number {
  if (delayMinutes > 60) return paidCents;
  return delayMinutes > 20 ? Math.round(paidCents / 2) : 0;
}
