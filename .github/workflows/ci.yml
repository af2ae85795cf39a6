name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  CARGO_INCREMENTAL: "0"
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - name: Load vcan, and let the tests create links in a namespace of their own
        run: |
          sudo apt-get update
          sudo apt-get install -y can-utils gdb "linux-modules-extra-$(uname -r)"
          sudo modprobe -a vcan can-raw sch_tbf
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Load can-isotp, or leave out the test that needs it
        run: |
          if ! sudo modprobe can-isotp; then
            echo "::warning::This runner has no can-isotp module, so the kernel's ISO-TP is not tested."
            echo "ACNET_TEST_LACKS=kernel_isotp" >>"$GITHUB_ENV"
          fi
      - run: scripts/lint
      # The vm suite boots Debian's kernel, which needs a Debian host.
      - run: scripts/test rust hub vcan compose install

  macos:
    runs-on: macos-15
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: scripts/package
      - name: Start the network on the hub, and run the shipped scenarios
        run: |
          scripts/up &
          target/release/acnet wait --timeout 60s
          target/release/acnet run scenarios
          kill $!
