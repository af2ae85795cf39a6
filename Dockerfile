# The build has three layers: the dependencies; the libraries and ECUs; and the command, which holds the scenarios.
# An edit compiles only its own layer and those after it.

# Sorts the checkout into those. /hollow has every manifest, and an empty root for each crate.
FROM rust:1.95-bookworm AS parts
WORKDIR /code
COPY . .
RUN mkdir /hollow /command \
 && cp --parents $(find . -name 'Cargo.*' -o -name lib.rs -o -name main.rs -o -name build.rs -o -path '*/bin/*') /hollow \
 && echo '#[allow(dead_code)] fn main() {}' | tee $(find /hollow -name '*.rs') >/dev/null \
 && cp -R --parents crates/acnet crates/shelf scenarios scripts /command \
 && rm -r crates/acnet crates/shelf scenarios scripts

FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY --from=parts /hollow .
RUN cargo build --release --locked --bins

# cargo goes by a file's time, and a copied file keeps its own.
COPY --from=parts /code .
RUN find . -path ./target -prune -o -name '*.rs' -exec touch {} + \
 && cargo build --release --locked --bins

# The script is written anew, whatever line ends and mode the checkout gave it.
COPY --from=parts /command .
RUN touch crates/shelf/build.rs crates/shelf/src/lib.rs crates/acnet/src/main.rs \
 && cargo build --release --locked --bins \
 && mkdir -p /out/bin /out/lib \
 && tr -d '\r' <scripts/seat >/out/bin/seat \
 && chmod 755 /out/bin/seat \
 && cd target/release \
 && cp acnet $(cd /src && echo ecu-*) /out/bin \
 && ./acnet exec --library >/out/lib/libacnet-preload.so

FROM debian:bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends can-utils iproute2 \
 && rm -rf /var/lib/apt/lists/* \
 && install -d -o nobody -m 700 /class
COPY --from=build /out/ /usr/local/
WORKDIR /acnet
USER nobody
# Docker forwards a published port to the container's own address, not to its loopback.
ENV ACNET_LISTEN=0.0.0.0
# Every program gets the network's buses as vcan0 and vcan1, as under `acnet exec`.
ENV LD_PRELOAD=/usr/local/lib/libacnet-preload.so
EXPOSE 8080 8085 17050-17055 29536
CMD ["acnet", "up"]
