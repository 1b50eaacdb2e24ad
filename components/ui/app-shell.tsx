'use client';

import { MenuIcon, Search, X } from 'lucide-react';
import { usePathname } from 'next/navigation';
import { Dialog } from 'radix-ui';
import { type ReactNode, useEffect, useState } from 'react';
import { IconButton } from './button';
import { type CommandGroup, CommandPalette } from './command-palette';
import { Link } from './link';
import { Logo } from './logo';
import { MAIN_CONTENT_ID, Modal } from './modal';
import { type NavGroup, SidebarNav } from './sidebar-nav';

interface AppShellProps {
  nav: readonly NavGroup[];
  /** Offered in the command palette, after the pages in `nav`. */
  commands: readonly CommandGroup[];
  /** Named in the bar of a narrow screen, where the switcher is out of sight. */
  tenantName?: string;
  tenantSwitcher?: ReactNode;
  userMenu: ReactNode;
  children: ReactNode;
}

export function AppShell({ nav, commands, tenantName, tenantSwitcher, userMenu, children }: AppShellProps) {
  const [paletteOpen, setPaletteOpen] = useState(false);
  const [drawerOpen, setDrawerOpen] = useState(false);
  const closeDrawer = () => setDrawerOpen(false);

  // Links in the slots navigate without telling the shell.
  const pathname = usePathname();
  const [lastPathname, setLastPathname] = useState(pathname);
  if (pathname !== lastPathname) {
    setLastPathname(pathname);
    setDrawerOpen(false);
  }

  const homeLink = (
    <Link href="/" className="flex rounded-md">
      <Logo />
    </Link>
  );

  const sidebar = (
    <>
      <div className="flex flex-col gap-2 px-3">
        {tenantSwitcher}
        <PaletteButton onClick={() => setPaletteOpen(true)} />
      </div>
      <SidebarNav groups={nav} onNavigate={closeDrawer} />
      <div className="border-t px-3 py-2">{userMenu}</div>
    </>
  );

  return (
    <div className="min-h-dvh lg:pl-60">
      <a
        href={`#${MAIN_CONTENT_ID}`}
        className="fixed top-2 left-2 z-50 -translate-y-16 rounded-md bg-accent px-3 py-2 font-medium text-on-fill focus:translate-y-0"
      >
        Skip to content
      </a>

      <aside
        aria-label="Sidebar"
        className="fixed inset-y-0 left-0 flex w-60 flex-col border-r bg-surface max-lg:hidden"
      >
        <div className="flex h-14 shrink-0 items-center px-5">{homeLink}</div>
        {sidebar}
      </aside>

      <header className="sticky top-0 z-30 flex h-12 items-center gap-2 border-b bg-surface px-2 lg:hidden">
        <IconButton
          icon={MenuIcon}
          label="Open navigation"
          onClick={() => setDrawerOpen(true)}
          className="size-9"
        />
        {homeLink}
        {tenantName && <span className="truncate border-l pl-2 text-muted">{tenantName}</span>}
        <IconButton
          icon={Search}
          label="Jump to"
          onClick={() => setPaletteOpen(true)}
          className="ml-auto size-9"
        />
      </header>

      <main
        id={MAIN_CONTENT_ID}
        tabIndex={-1}
        className="mx-auto flex max-w-7xl scroll-mt-12 flex-col gap-5 px-4 pt-5 pb-12 outline-none lg:px-8 lg:pt-7"
      >
        {children}
      </main>

      {drawerOpen && (
        <Modal
          onClose={closeDrawer}
          className="inset-y-0 left-0 w-72 max-w-[85vw] border-r [--slide-from:-1.5rem] motion-safe:animate-slide-in"
        >
          <Dialog.Title className="sr-only">Navigation</Dialog.Title>
          <div className="flex h-14 shrink-0 items-center justify-between pr-3 pl-5">
            {homeLink}
            <IconButton icon={X} label="Close" onClick={closeDrawer} />
          </div>
          {sidebar}
        </Modal>
      )}

      <CommandPalette groups={[...nav, ...commands]} open={paletteOpen} onOpenChange={setPaletteOpen} />
    </div>
  );
}

function PaletteButton({ onClick }: { onClick: () => void }) {
  const [shortcut, setShortcut] = useState('Ctrl K');

  useEffect(() => {
    if (navigator.userAgent.includes('Mac')) setShortcut('⌘ K');
  }, []);

  return (
    <button
      type="button"
      onClick={onClick}
      aria-keyshortcuts="Control+K Meta+K"
      className="flex h-8 items-center gap-2.5 rounded-md border bg-canvas px-2 text-muted hover:text-ink max-lg:hidden"
    >
      <Search aria-hidden className="size-4" />
      Jump to
      <kbd aria-hidden className="ml-auto font-sans text-xs">
        {shortcut}
      </kbd>
    </button>
  );
}
