# Never built or run, since there was no Docker engine where it was written.
# In a checkout of the source: docker build -f deploy/Dockerfile -t guildhall .
# Run it with `--stop-timeout 30`, since Docker's ten seconds would cut a drain short.

FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo build --release --locked -p guildhall

FROM debian:bookworm-slim
# The authorities are for mail servers and sign-in providers, and curl is for the health check.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /var/lib/guildhall --shell /usr/sbin/nologin guildhall \
    && install -d -m 700 -o guildhall -g guildhall /var/lib/guildhall
COPY --from=build /src/target/release/guildhall /usr/local/bin/
USER 10001:10001
# These beat a --config file. Publish the admin port only to a private address.
ENV GUILDHALL_DATA=/var/lib/guildhall \
    GUILDHALL_LISTEN=0.0.0.0:7700 \
    GUILDHALL_ADMIN_LISTEN=0.0.0.0:7701
VOLUME /var/lib/guildhall
EXPOSE 7700
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["curl", "-fsS", "http://127.0.0.1:7701/readyz"]
ENTRYPOINT ["guildhall"]
CMD ["serve"]
