/** @type {import('next').NextConfig} */
export default {
  poweredByHeader: false,
  // `npm run typecheck` covers the pages together with the server, so a start need not wait for it.
  typescript: { ignoreBuildErrors: true },
  agentRules: false,
  experimental: { agentUpgrade: false },
  images: { unoptimized: true },
  // Next.js would reach it through a symbolic link in `.next`, and npm packs no links.
  transpilePackages: ['shiki'],
  // Otherwise a lock file in any folder above decides the root, and the build names the folders between.
  turbopack: { root: import.meta.dirname },
};
