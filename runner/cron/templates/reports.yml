<% template "head" . %>

jobs:
  <% template "build" . %>

  # Agents run here, where nothing may write to GitHub.
  run:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: <% .JobMinutes %>
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        spec: <% list .Slugs %>
    steps:
      <% template "prepare" . %>
      - name: Run the spec, report only
        env:
          CRON_SPEC: ${{ matrix.spec }}
<%- range .Flags %>
          <% .Variable %>: <% quote .Value %>
<%- end %>
<%- template "secrets" . %>
        run: |
          <% template "muzzle" %>
          out=$RUNNER_TEMP/report code=0
          mkdir -p "$out"
          # --trust: whoever can change .loops/ on this branch can change this file too.
          timeout --foreground --kill-after=1m <% .Minutes %>m \
            loopgate run "$CRON_SPEC" --report-only --trust --json<% range .Flags %> --<% .Name %>="$<% .Variable %>"<% end %> \
            2>&1 >"$out/report.json" | tee "$out/log.txt" || code=$?
          echo "$code" >"$out/exit.txt"
          [ "$code" = 3 ] || exit "$code" # 3 is the gate, where a report waits for its reader
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: report-${{ matrix.spec }}
          path: ${{ runner.temp }}/report
          retention-days: 30
          overwrite: true

  # The token that may write is here, on a machine where no agent has run.
  publish:
    needs: [build, run]
    if: ${{ !cancelled() && needs.build.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      issues: write
    strategy:
      fail-fast: false
      matrix:
        spec: <% list .Slugs %>
    steps:
      <% template "loopgate" %>
      - uses: actions/download-artifact@v7
        continue-on-error: true # a missing report is published as a failure
        with:
          name: report-${{ matrix.spec }}
          path: ${{ runner.temp }}/report
      - name: Open or update the issue
        env:
          CRON_SPEC: ${{ matrix.spec }}
          GH_TOKEN: ${{ github.token }}
        run: loopgate cron-publish "$CRON_SPEC" "$RUNNER_TEMP/report"
