# Tests on a GPU, compares the speed with the base commit's, and publishes the dashboard.
# It needs a self-hosted runner labelled `gpu`, and GitHub Pages set to deploy from Actions.
name: GPU

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash # which sets pipefail

jobs:
  measure:
    # A fork's code does not get to run on the project's own machine.
    if: github.event_name == 'push' || github.event.pull_request.head.repo.full_name == github.repository
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 90
    env:
      MILLRACE_REQUIRE_GPU: "1"
      BASE: ${{ github.event.pull_request.base.sha || github.event.before }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Test
        run: ./run test
      - name: Benchmark
        run: mkdir -p build/records && ./run bench --out "build/records/$GITHUB_SHA.json"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: record
          path: build/records/
      - name: Compare with the base
        if: ${{ !github.event.created }}
        run: ./run bench/compare-with "$BASE" "build/records/$GITHUB_SHA.json" --markdown | tee -a "$GITHUB_STEP_SUMMARY"

  publish:
    # A regression belongs on the dashboard too.
    if: ${{ !cancelled() && github.event_name == 'push' }}
    needs: measure
    runs-on: ubuntu-latest
    concurrency: publish
    permissions:
      contents: write
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v4
      - name: Open the branch of records
        run: |
          if git fetch origin records:records; then
            git worktree add build/records records
          else
            git worktree add --orphan -b records build/records
          fi
      - uses: actions/download-artifact@v4
        with:
          name: record
          path: build/records/
      - name: Add this run to it
        working-directory: build/records
        run: |
          git add .
          git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
            commit --allow-empty -m "Record $GITHUB_SHA"
          git push origin records
      - name: Build the dashboard
        run: ./run dashboard bench/results build/records
      - uses: actions/upload-pages-artifact@v3
        with:
          path: build/dashboard
      - id: deploy
        uses: actions/deploy-pages@v4
