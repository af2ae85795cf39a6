# The whole network, one container for each process: see docs/containers.md.

x-common: &common
  image: acnet:local
  pull_policy: never
  cap_drop: [ALL]
  # A name with no value is passed on only if it is set outside.
  environment:
    ACNET_VEHICLE:
    ACNET_DBC:
    ACNET_WITHOUT:
    ACNET_SPEED:
    ACNET_BUS:
    ACNET_BEACON:
    ACNET_LOG_FORMAT:
    ACNET_STUDENT:
    ACNET_ALLOW_HOST:
  volumes:
    - ./dbc:/acnet/dbc:ro
    - ./scenarios:/acnet/scenarios:ro
    - ./vehicles:/acnet/vehicles:ro
    - copies:/copies

# No restart policy: a killed ECU stays dead, so that its loss can be studied.
x-node: &node
  <<: *common
  network_mode: service:bus
  depends_on:
    bus:
      condition: service_healthy

x-health: &health
  interval: 5s
  timeout: 10s
  start_period: 60s

services:
  # Owns the network namespace, and so the links and ports of all the others. Do not restart it alone.
  bus:
    <<: *common
    build: .
    command: [seat, run, bus]
    user: root
    # To create the links, and to read a checkout that only its owner may.
    cap_add: [NET_ADMIN, DAC_OVERRIDE]
    ports:
      - 127.0.0.1:8080:8080
      - 127.0.0.1:17050-17055:17050-17055
      - 127.0.0.1:29536:29536
    healthcheck:
      <<: *health
      test: [CMD, acnet, dump, -n, "0"]

  plant:
    <<: *node
    command: [seat, run, plant]
    healthcheck:
      <<: *health
      test: [CMD, acnet, wait, plant, --timeout, 2s]

  acamp:
    <<: *node
    command: [seat, run, acamp]
    healthcheck:
      <<: *health
      test: [CMD, seat, check, acamp]

  ecm:
    <<: *node
    command: [seat, run, ecm]
    healthcheck:
      <<: *health
      test: [CMD, seat, check, ecm]

  bcm:
    <<: *node
    command: [seat, run, bcm]
    healthcheck:
      <<: *health
      test: [CMD, seat, check, bcm]

  ipdm:
    <<: *node
    command: [seat, run, ipdm]
    healthcheck:
      <<: *health
      test: [CMD, seat, check, ipdm]

  meter:
    <<: *node
    command: [seat, run, meter]
    healthcheck:
      <<: *health
      test: [CMD, seat, check, meter]

  dashboard:
    <<: *node
    command: [acnet, dashboard]
    healthcheck:
      <<: *health
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/8080"]

  # It needs none of the others: `docker compose up class`. See docs/class.md.
  class:
    profiles: [class]
    # The same layers. Two services cannot build one name at the same time.
    image: acnet:class
    build: .
    pull_policy: never
    cap_drop: [ALL]
    command: [acnet, class, "${CLASS_LAB:-no-cooling}", --data, /class]
    environment:
      # The first name is also the one in the students' address.
      ACNET_ALLOW_HOST: ${ACNET_ALLOW_HOST:-localhost}
      ACNET_LOG_FORMAT:
    ports:
      - ${CLASS_LISTEN:-127.0.0.1}:8085:8085
    volumes:
      - ./labs:/acnet/labs:ro
      - ./vehicles:/acnet/vehicles:ro
      - class:/class
    healthcheck:
      <<: *health
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/8085"]

volumes:
  # The students and their marks.
  class:
  # Of ./vehicles, for the containers that may not read the original.
  copies:
