<% template "head" . %>

env:
  CRON_PROBLEM: <% quote .Problem %>

jobs:
  <% template "build" . %>

  # Agents and their solutions run here, where nothing may write to the repository.
  island:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: <% .JobMinutes %>
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        island: <% list .Islands %>
    steps:
      <% template "prepare" . %>
      - name: Fetch the last run's archive
        uses: actions/cache/restore@v5
        with:
          path: ${{ runner.temp }}/merged/archive.json
          key: <% quote (print "loopgate-" .Name "/") %> # a prefix, which finds the newest
          restore-keys: <% quote (print "loopgate-" .Name "/") %>
      - name: Search
        env:
          CRON_ISLAND: ${{ matrix.island }}
<%- range .Flags %>
          <% .Variable %>: <% quote .Value %>
<%- end %>
<%- template "secrets" . %>
        run: |
          <% template "muzzle" %>
          code=0 last=$RUNNER_TEMP/merged/archive.json
          if [ -f "$last" ]; then
            loopgate research merge "$last" --problem "$CRON_PROBLEM" || echo "Starting afresh."
          fi
          # --trust: whoever can change .loops/ on this branch can change this file too.
          timeout --foreground --kill-after=1m <% .Minutes %>m \
            loopgate research run "$CRON_PROBLEM" --plain --trust --jobs 1 --gate-every 0 --max-loops <% .Iterations %> \
            --seed "$((GITHUB_RUN_NUMBER * 100 + CRON_ISLAND))"<% range .Flags %> --<% .Name %>="$<% .Variable %>"<% end %> || code=$?
          loopgate research archive "$CRON_PROBLEM" --save "$RUNNER_TEMP/islands/island-$CRON_ISLAND.json"
          # A search may end short of its target, at the gate or on the clock.
          case $code in 0 | 1 | 3 | 124) ;; *) exit "$code" ;; esac
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: island-${{ matrix.island }}
          path: ${{ runner.temp }}/islands
          retention-days: 7
          overwrite: true

  # No agent and no solution runs here.
  merge:
    needs: [build, island]
    if: ${{ !cancelled() && needs.build.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      <% template "loopgate" %>
      - uses: actions/download-artifact@v7
        with:
          pattern: island-*
          merge-multiple: true
          path: ${{ runner.temp }}/islands
      - name: Merge the islands
        run: |
          summary=$GITHUB_STEP_SUMMARY
          <% template "muzzle" %>
          out=$RUNNER_TEMP/merged
          loopgate research merge "$RUNNER_TEMP"/islands/*.json --problem "$CRON_PROBLEM" --output "$out/archive.json"
          loopgate research export "$CRON_PROBLEM" --count 5 --output "$out"
          loopgate research archive "$CRON_PROBLEM" | sed 's/^/    /' >>"$summary"
      - uses: actions/upload-artifact@v6
        with:
          name: research-archive
          path: ${{ runner.temp }}/merged
          retention-days: 90
          overwrite: true
      - uses: actions/cache/save@v5
        with:
          path: ${{ runner.temp }}/merged/archive.json
          key: <% print "loopgate-" .Name "/" %>${{ github.run_id }}-${{ github.run_attempt }}
