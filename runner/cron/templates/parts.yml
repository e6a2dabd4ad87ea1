<%/* The pieces that every workflow shares. Each takes a frame, or a struct that embeds one. */%>

<% define "head" -%>
name: <% quote (print "loopgate " .Name) %>

on:
  schedule:
    - cron: <% quote .Schedule %> # UTC
  workflow_dispatch:

permissions: {}

concurrency:
  group: <% quote (print "loopgate-" .Name) %>

defaults:
  run:
    shell: bash
<%- end %>

<%/* The job that every other one needs. */%>
<% define "build" -%>
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    outputs:
      artifact: ${{ steps.binary.outputs.artifact-id }}
    steps:
      - name: Fetch loopgate
        env:
          SOURCE: <% if .Source %><% quote .Source %><% else %>${{ secrets.LOOPGATE_SOURCE || vars.LOOPGATE_SOURCE }}<% end %>
        run: |
          if [ -z "$SOURCE" ]; then
            echo "::error::Set the repository variable LOOPGATE_SOURCE to the git URL of loopgate's source, as URL or URL#REF."
            exit 1
          fi
          ref=HEAD
          if [[ $SOURCE == *'#'* ]]; then ref=${SOURCE#*#}; fi
          git init --quiet .
          git fetch --quiet --depth 1 -- "${SOURCE%%#*}" "$ref"
          git checkout --quiet FETCH_HEAD
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false
      - name: Build loopgate
        run: CGO_ENABLED=0 go build -trimpath -o "$RUNNER_TEMP/loopgate" ./cmd/loopgate
      - id: binary
        uses: actions/upload-artifact@v6
        with:
          name: loopgate
          path: ${{ runner.temp }}/loopgate
          retention-days: 7
          overwrite: true
<%- end %>

<%/* Steps that put the built loopgate on PATH. */%>
<% define "loopgate" -%>
      - uses: actions/download-artifact@v7
        with:
          artifact-ids: ${{ needs.build.outputs.artifact }} # by id, since another job could reuse the name
          path: ${{ runner.temp }}/tools/bin
      - name: Install loopgate
        run: |
          chmod +x "$RUNNER_TEMP/tools/bin/loopgate"
          echo "$RUNNER_TEMP/tools/bin" >>"$GITHUB_PATH"
<%- end %>

<%/* The first steps of a job that calls agents. */%>
<% define "prepare" -%>
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      <% template "loopgate" %>
      # Without these, checks fall back on Landlock, under which Go and Gradle fail here, and Codex can run no command.
      - name: Set up bubblewrap
        run: |
          sudo apt-get update -qq || true # one broken source does not stop the install
          sudo apt-get install -y -qq bubblewrap
          sudo sysctl -e -w kernel.apparmor_restrict_unprivileged_userns=0
<%- range .Installs %>
      - name: Install <% .Name %>
        run: |
<%- range .Script %>
          <% . %>
<%- end %>
<%- end %>
<%- end %>

<%/* Entries under the env: of the one step that calls agents. */%>
<% define "secrets" -%>
<% range .SecretNames %>
          <% . %>: ${{ secrets.<% . %> }}
<%- end %>
<%- end %>

<%/* The first lines of a script that prints what agents wrote. */%>
<% define "muzzle" -%>
          # Nothing that an agent prints may act as a workflow command.
          resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
          echo "::stop-commands::$resume"
          trap 'printf "\n::%s::\n" "$resume"' EXIT
          unset GITHUB_ENV GITHUB_PATH GITHUB_OUTPUT GITHUB_STATE GITHUB_STEP_SUMMARY
<%- end %>
