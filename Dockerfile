FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo build --release --locked \
 && mkdir /out \
 && cd target/release \
 && cp acnet ecu-acamp ecu-bcm ecu-ecm ecu-ipdm ecu-meter /out \
 && rm -rf /src/target

FROM debian:bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends can-utils iproute2 \
 && rm -rf /var/lib/apt/lists/*
COPY --from=build /out/ /usr/local/bin/
COPY scripts/seat /usr/local/bin/
WORKDIR /acnet
USER nobody
# Docker forwards a published port to the container's own address, not to its loopback.
ENV ACNET_LISTEN=0.0.0.0
EXPOSE 8080 17050-17055 29536
CMD ["acnet", "up"]
