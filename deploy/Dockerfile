# Build from the repository's root: docker build -f deploy/Dockerfile -t tallybus .
# Debian rather than Alpine, since the search index is a native addon for glibc.
FROM node:26-trixie-slim AS build
WORKDIR /source
COPY . .
RUN npm pack --pack-destination /tmp
RUN npm install --global --prefix /opt/tallybus --no-audit --no-fund /tmp/tallybus-*.tgz

FROM node:26-trixie-slim
COPY --from=build /opt/tallybus /opt/tallybus
ENV PATH=/opt/tallybus/bin:$PATH \
    NODE_ENV=production \
    TALLYBUS_HOST=0.0.0.0 \
    TALLYBUS_DATA_DIR=/tmp/tallybus \
    TALLYBUS_HEALTH_PORT=6040
# The `node` user, by number so that Kubernetes can tell that it is not root.
USER 1000:1000
WORKDIR /tmp
EXPOSE 6039
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["node", "-e", \
    "fetch(`http://127.0.0.1:${process.env.TALLYBUS_HEALTH_PORT}/readyz`).then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["tallybus"]
CMD ["--help"]
