# Four shards, each with its own app and mail sink, then one report.
name: proofwalk

on: pull_request

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
      # Yours: it returns once the app answers on port 3000 and sends its mail to localhost:1025.
      - run: ./start-app
      - uses: OWNER/proofwalk@v0.1.0
        with:
          version: v0.1.0
          out: shard
          args: |
            --base-url=http://localhost:3000
            --shard=${{ matrix.shard }}/4
            --no-model
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: shard-${{ matrix.shard }}
          path: shard

  report:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
      - uses: OWNER/proofwalk@v0.1.0
        with:
          version: v0.1.0
          command: merge
          out: report
          args: |
            shard-1
            shard-2
            shard-3
            shard-4
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: report
          path: report
