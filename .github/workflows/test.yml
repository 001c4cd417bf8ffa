name: Test

on: workflow_call

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        command: [bash .ci/run, npm run test:packages]
    runs-on: ubuntu-latest
    # As root in Debian, the set-up scripts install the desktop that the tests need by themselves.
    container:
      image: node:20-bookworm
      # The sandbox's tests make namespaces and mounts, which a plain container may not.
      options: --init --shm-size=1g --privileged
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: git config --system --add safe.directory '*'
      - run: ${{ matrix.command }}
