<% template "head" . %>

jobs:
  <% template "build" . %>

  # Chooses the issues, and leaves a comment on each so that none is run twice. No agent runs here.
  pick:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
      issues: write
    outputs:
      issues: ${{ steps.pick.outputs.issues }}
      artifact: ${{ steps.tasks.outputs.artifact-id }}
    steps:
      <% template "loopgate" %>
      - id: pick
        name: Take the labelled issues
        env:
          CRON_LABEL: <% quote .Label %>
          GH_TOKEN: ${{ github.token }}
        run: loopgate cron --step pick --label="$CRON_LABEL" --max-issues <% .Most %>
      - id: tasks
        if: ${{ steps.pick.outputs.issues != '[]' }}
        uses: actions/upload-artifact@v6
        with:
          name: tasks
          path: ${{ runner.temp }}/tasks
          retention-days: 30
          overwrite: true

  # Agents run here, where nothing may write to GitHub.
  run:
    needs: [build, pick]
    if: ${{ needs.pick.outputs.issues != '[]' }}
    runs-on: ubuntu-24.04
    timeout-minutes: <% .JobMinutes %>
    permissions:
      contents: read
    strategy:
      fail-fast: false
      max-parallel: <% .Jobs %>
      matrix:
        issue: ${{ fromJSON(needs.pick.outputs.issues) }}
    steps:
      <% template "prepare" . %>
      <% template "tasks" %>
      - name: Work on the issue
        env:
          CRON_ISSUE: ${{ matrix.issue }}
          CRON_SPEC: <% quote .Slug %>
<%- range .Flags %>
          <% .Variable %>: <% quote .Value %>
<%- end %>
<%- template "secrets" . %>
        run: |
          <% template "muzzle" %>
          # --timeout leaves out the time spent waiting for a rate limit, so there is a second clock.
          timeout --foreground --kill-after=1m <% .StepMinutes %>m \
            loopgate cron --step run "$CRON_SPEC" --timeout <% .Minutes %>m<% range .Flags %> --<% .Name %>="$<% .Variable %>"<% end %>
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: issue-${{ matrix.issue }}
          path: ${{ runner.temp }}/record
          retention-days: 30
          overwrite: true

  # The token that may push is here, on a machine where no agent and none of the project's code runs.
  publish:
    needs: [build, pick, run]
    if: ${{ !cancelled() && needs.pick.result == 'success' && needs.pick.outputs.issues != '[]' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
      issues: write
      pull-requests: write
    strategy:
      fail-fast: false
      max-parallel: <% .Jobs %>
      matrix:
        issue: ${{ fromJSON(needs.pick.outputs.issues) }}
    steps:
      - uses: actions/checkout@v6
      <% template "loopgate" %>
      <% template "tasks" %>
      - uses: actions/download-artifact@v7
        continue-on-error: true # a missing record is reported on the issue
        with:
          name: issue-${{ matrix.issue }}
          path: ${{ runner.temp }}/record
      - name: Open a draft pull request for a pass
        env:
          CRON_ISSUE: ${{ matrix.issue }}
          GH_TOKEN: ${{ github.token }}
        run: |
          <% template "muzzle" %>
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          loopgate cron --step publish

<%- define "tasks" -%>
      - uses: actions/download-artifact@v7
        with:
          artifact-ids: ${{ needs.pick.outputs.artifact }}
          path: ${{ runner.temp }}/tasks
<%- end %>
