FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --root /built

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        ca-certificates chromium-headless-shell fonts-liberation fonts-noto-color-emoji tini \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /built/bin/proofwalk /usr/local/bin/
COPY LICENSE /usr/share/doc/proofwalk/
# No USER: Chromium's sandbox cannot start in a default container, and proofwalk goes without it only as root.
WORKDIR /project
# tini reaps the browser's child processes.
ENTRYPOINT ["tini", "--", "proofwalk"]
CMD ["run"]
