# The build has three layers: the dependencies, our code, and the scenarios. An edit compiles only its own layer
# and those after it. Each `touch` is there because cargo goes by a file's time, and a copied file keeps its own.

FROM rust:1.95-bookworm AS parts
COPY . /code
RUN mv /code/scenarios /code/scripts / \
 && mkdir /code/scenarios /manifests \
 && cd /code \
 && find . -name 'Cargo.*' -exec cp --parents {} /manifests \; \
 && cd /manifests \
 && for manifest in */Cargo.toml crates/*/Cargo.toml; do \
      crate=$(dirname $manifest); \
      mkdir $crate/src && touch $crate/src/lib.rs; \
      [ ! -e /code/$crate/build.rs ] || echo 'fn main() {}' >$crate/build.rs; \
    done \
 && cp -R /code/fuzz/src/bin fuzz/src

FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY --from=parts /manifests .
RUN cargo build --release --locked --lib \
 && rm -r */src crates/*/src

COPY --from=parts /code .
RUN find . -path ./target -prune -o -name '*.rs' -exec touch {} + \
 && cargo build --release --locked

COPY --from=parts /scenarios scenarios
COPY --from=parts /scripts scripts
# The script is written anew, whatever line ends and mode the checkout gave it.
RUN touch scenarios \
 && cargo build --release --locked \
 && mkdir -p /out/bin /out/lib \
 && tr -d '\r' <scripts/seat >/out/bin/seat \
 && chmod 755 /out/bin/seat \
 && cd target/release \
 && cp acnet ecu-acamp ecu-bcm ecu-ecm ecu-ipdm ecu-meter /out/bin \
 && ./acnet exec --library >/out/lib/libacnet-preload.so

FROM debian:bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends can-utils iproute2 \
 && rm -rf /var/lib/apt/lists/*
COPY --from=build /out/ /usr/local/
WORKDIR /acnet
USER nobody
# Docker forwards a published port to the container's own address, not to its loopback.
ENV ACNET_LISTEN=0.0.0.0
# Every program gets the network's buses as vcan0 and vcan1, as under `acnet exec`.
ENV LD_PRELOAD=/usr/local/lib/libacnet-preload.so
EXPOSE 8080 17050-17055 29536
CMD ["acnet", "up"]
