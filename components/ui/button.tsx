'use client';

import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps } from 'react';
import { cn } from './cn';
import { Link } from './link';
import { Tooltip } from './tooltip';

const variants = {
  primary: 'border-transparent bg-accent text-on-fill not-aria-disabled:hover:bg-accent/90',
  secondary: 'border-line-strong bg-surface text-ink not-aria-disabled:hover:bg-subtle',
  ghost: 'border-transparent text-muted not-aria-disabled:hover:bg-subtle not-aria-disabled:hover:text-ink',
  danger: 'border-transparent bg-danger text-on-fill not-aria-disabled:hover:bg-danger/90',
  'danger-outline': 'border-danger/40 bg-surface text-danger not-aria-disabled:hover:bg-danger-soft',
};

const sizes = { sm: 'h-7 px-2 text-xs', md: 'h-8 px-3 text-sm' };

interface Appearance {
  variant?: keyof typeof variants;
  size?: keyof typeof sizes;
  icon?: LucideIcon;
  className?: string;
}

const buttonClasses = ({ variant = 'secondary', size = 'md', className }: Appearance) =>
  cn(
    'inline-flex shrink-0 select-none items-center justify-center gap-1.5 whitespace-nowrap rounded-md border font-medium',
    'disabled:pointer-events-none disabled:opacity-50 aria-disabled:cursor-not-allowed aria-disabled:opacity-55',
    variants[variant],
    sizes[size],
    className,
  );

export interface ButtonProps extends ComponentProps<'button'>, Appearance {
  loading?: boolean;
  /** Why the action cannot be taken. The button stays visible and focusable, and says so. */
  unavailable?: string;
}

export function Button({
  variant,
  size,
  icon: Icon,
  className,
  loading,
  unavailable,
  onClick,
  children,
  ...props
}: ButtonProps) {
  // `disabled` would drop keyboard focus, so the click is cancelled instead. That also stops a form's submit.
  const blocked = loading || Boolean(unavailable);
  const button = (
    <button
      type="button"
      {...props}
      aria-disabled={blocked || props['aria-disabled'] || undefined}
      aria-description={unavailable}
      aria-busy={loading || undefined}
      onClick={blocked ? (event) => event.preventDefault() : onClick}
      className={buttonClasses({ variant, size, className })}
    >
      {loading ? (
        <LoaderCircle aria-hidden className="size-3.5 animate-spin" />
      ) : (
        Icon && <Icon aria-hidden className="size-3.5" />
      )}
      {children}
    </button>
  );

  if (!unavailable) return button;
  return (
    <Tooltip content={unavailable} openOnClick>
      {button}
    </Tooltip>
  );
}

interface IconButtonProps extends Omit<ButtonProps, 'children'> {
  icon: LucideIcon;
  label: string;
}

export function IconButton({ label, className, ...props }: IconButtonProps) {
  return (
    <Button
      variant="ghost"
      aria-label={label}
      className={cn('size-7 px-0 [&>svg]:size-4', className)}
      {...props}
    />
  );
}

interface ButtonLinkProps extends Appearance, Pick<ComponentProps<'a'>, 'children'> {
  href: string;
  unavailable?: string;
}

export function ButtonLink({ href, unavailable, children, ...appearance }: ButtonLinkProps) {
  if (unavailable) {
    return (
      <Button {...appearance} unavailable={unavailable}>
        {children}
      </Button>
    );
  }

  return (
    <Link href={href} className={buttonClasses(appearance)}>
      {appearance.icon && <appearance.icon aria-hidden className="size-3.5" />}
      {children}
    </Link>
  );
}
