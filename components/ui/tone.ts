export type Tone = 'neutral' | 'accent' | 'success' | 'warning' | 'danger';

export const toneText: Record<Tone, string> = {
  neutral: 'text-muted',
  accent: 'text-accent',
  success: 'text-success',
  warning: 'text-warning',
  danger: 'text-danger',
};

export const toneTint: Record<Tone, string> = {
  neutral: 'border-line bg-subtle',
  accent: 'border-accent/20 bg-accent-soft',
  success: 'border-success/20 bg-success-soft',
  warning: 'border-warning/20 bg-warning-soft',
  danger: 'border-danger/20 bg-danger-soft',
};

/** A CSS colour, for bars in charts and meters. */
export const toneColor = (tone: Tone) => `var(--color-${tone}-bar)`;
