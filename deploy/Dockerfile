# From the repository's root: docker build --file deploy/Dockerfile --tag bulkhead .

# Debian 13, because Chroma's current build needs its glibc.
FROM node:26-trixie AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.npm node scripts/stage.mjs /opt/bulkhead
ARG HF_ENDPOINT
RUN BULKHEAD_CACHE=/opt/bulkhead/cache node scripts/run-ts.mjs scripts/fetch-model.ts

FROM node:26-trixie-slim
# Debian keeps only the newest version of a package, so a pinned one would soon fail to install.
# hadolint ignore=DL3008
RUN apt-get update \
  && apt-get upgrade --yes \
  && apt-get install --yes --no-install-recommends ca-certificates git tini \
  && rm -rf /var/lib/apt/lists/* /usr/local/lib/node_modules /opt/yarn* \
  && rm -f /usr/local/bin/npm /usr/local/bin/npx /usr/local/bin/corepack /usr/local/bin/yarn* \
  && find / -xdev -type f -perm /6000 -exec chmod a-s {} + \
  && groupadd --gid 10001 bulkhead \
  && useradd --uid 10001 --gid 10001 --no-log-init --home-dir /var/lib/bulkhead --shell /usr/sbin/nologin bulkhead \
  && install --directory --owner 10001 --group 10001 --mode 700 /var/lib/bulkhead /var/backups/bulkhead \
  && ln -s /opt/bulkhead/bin/bulkhead /usr/local/bin/bulkhead

# Root owns the program and the model. The server writes to its home, its backup target and /tmp.
COPY --from=build /opt/bulkhead /opt/bulkhead
ENV NODE_ENV=production \
  HOST=0.0.0.0 \
  PORT=3000 \
  BULKHEAD_HOME=/var/lib/bulkhead \
  BULKHEAD_CACHE=/opt/bulkhead/cache
USER 10001:10001
WORKDIR /var/lib/bulkhead
VOLUME /var/lib/bulkhead
EXPOSE 3000
HEALTHCHECK --interval=10s --timeout=10s --start-period=5m --retries=3 \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/readyz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
# tini reaps the processes that git leaves behind.
ENTRYPOINT ["tini", "--", "bulkhead"]
CMD ["serve"]
