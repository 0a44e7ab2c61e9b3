FROM rust:1.95-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path service --root /usr/local

FROM debian:bookworm-slim
COPY --from=build /usr/local/bin/voxnav /usr/local/bin/voxnav
COPY LICENSE-APACHE LICENSE-MIT /usr/share/doc/voxnav/
# A new volume mounted here takes this owner.
RUN install -d -o 10001 -g 10001 /data
USER 10001:10001
# Beyond loopback, voxnav starts only with VOXNAV_TOKEN_FILE or VOXNAV_ALLOW_ANONYMOUS.
ENV VOXNAV_LISTEN=0.0.0.0:7450
EXPOSE 7450
HEALTHCHECK --interval=10s --timeout=7s --start-period=2m CMD ["voxnav", "healthcheck"]
ENTRYPOINT ["voxnav"]
CMD ["serve"]
