# Agents and servers move to a new SDK before Talaria does, so this tests against the newest as its peers.
name: Newest SDKs

on:
  schedule:
    - cron: '17 5 * * 1'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    container:
      image: node:22-bookworm
      options: --init --shm-size=1g --privileged
    timeout-minutes: 60
    env:
      CI: true
    steps:
      - uses: actions/checkout@v4
      - run: git config --system --add safe.directory '*'
      - run: npm ci
      - name: Install the newest SDKs and reference servers
        run: >-
          npm install --save-dev --ignore-scripts
          @modelcontextprotocol/sdk@latest
          @modelcontextprotocol/client@latest
          @modelcontextprotocol/server@latest
          @modelcontextprotocol/node@latest
          @modelcontextprotocol/ext-apps@latest
          @modelcontextprotocol/ext-tasks@latest
          @modelcontextprotocol/server-everything@latest
          @modelcontextprotocol/server-filesystem@latest
          @modelcontextprotocol/server-memory@latest
      - run: npm run typecheck
      - if: ${{ !cancelled() }}
        run: npm test -- --project=!e2e
      - if: ${{ !cancelled() }}
        run: npm run conformance
