# On Linux, puts the links in the host's own network namespace, where the host's candump sees them:
#
#   docker compose -f docker-compose.yml -f docker-compose.host.yml up

# No port mapping stands in between here, so each process keeps to loopback itself.
x-loopback: &loopback
  environment:
    ACNET_LISTEN: 127.0.0.1

services:
  bus:
    <<: *loopback
    network_mode: host
    ports: !reset []
  plant: *loopback
  acamp: *loopback
  ecm: *loopback
  bcm: *loopback
  ipdm: *loopback
  meter: *loopback
  dashboard: *loopback
