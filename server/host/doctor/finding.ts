export interface Finding {
  status: 'ok' | 'warning' | 'fault';
  detail: string;
  /** What to do about it. */
  advice?: string;
}

export const ok = (detail: string): Finding => ({ status: 'ok', detail });
export const warning = (detail: string, advice: string): Finding => ({ status: 'warning', detail, advice });
export const fault = (detail: string, advice: string): Finding => ({ status: 'fault', detail, advice });
