// loopgate's plugin for one opencode call. The line above, which loopgate adds, defines `call`.
import { spawnSync } from "node:child_process";

const hookTools = { bash: "Bash", write: "Write", edit: "Edit", apply_patch: "apply_patch" };

// The last rule that matches wins. opencode shows the model only the tools that a rule allows.
function readOnlyPermissions(users) {
  const denied = (tool) => {
    const rules = [users, call.project].flatMap((p) => Object.entries((typeof p?.[tool] === "string" ? { "*": p[tool] } : p?.[tool]) ?? {}));
    return Object.fromEntries(rules.filter(([, action]) => action === "deny"));
  };
  const allowed = (commands) => Object.fromEntries(commands.flatMap((c) => [[c, "allow"], [c + " 2>&1", "allow"]]));
  return {
    "*": "deny",
    read: { "*": "allow", "*.env": "deny", "*.env.*": "deny", "*.env.example": "allow", ...denied("read") },
    glob: { "*": "allow", ...denied("glob") },
    grep: { "*": "allow", ...denied("grep") },
    external_directory: { "*": "deny", ...Object.fromEntries((call.folders ?? []).map((f) => [f + "/*", "allow"])), ...denied("external_directory") },
    bash: {
      "*": call.any ? "allow" : "deny",
      ...allowed(call.readers.map((c) => c + " *")),
      "git *--output*": "deny",
      ...allowed(call.commands),
      ...denied("bash"),
    },
  };
}

// opencode's rules look at commands, and can miss a redirection.
function refuseRedirection(command) {
  if (!call.commands.includes(command.trim()) && command.replace(/2>&1(?=\s|$)/g, "").includes(">")) {
    throw new Error("This role is read-only, so a command may not hold >.");
  }
}

function askHook(cwd, tool, args) {
  const input = { command: args.command ?? args.patchText, workdir: args.workdir, file_path: args.filePath };
  const answer = spawnSync(call.hook[0], call.hook.slice(1), {
    input: JSON.stringify({ hook_event_name: "PreToolUse", cwd, tool_name: hookTools[tool] ?? tool, tool_input: input }),
    encoding: "utf8",
  });
  if (answer.status !== 0) throw new Error(`${answer.stderr ?? ""}Denied by the loopgate hook.`);
}

export const Loopgate = async ({ directory }) => {
  for (const name of call.startOnly ?? []) delete process.env[name];
  return {
    // Until this runs the agent has no tools, so a plugin that did not load lets nothing through.
    // What a subagent spends is not in the stream, so there are none.
    config: async (config) => {
      config.agent.loopgate.permission = call.edits ? { task: "deny", question: "deny" } : readOnlyPermissions(config.permission);
      if (!call.edits) Object.assign(config, { mcp: {}, lsp: false, formatter: false });
    },
    "tool.execute.before": async ({ tool, callID }, { args }) => {
      if (call.hook) askHook(directory, tool, args);
      if (!call.edits && !call.any && tool === "bash") refuseRedirection(args.command);
      // opencode's own stream is silent until the tool has finished.
      console.log(JSON.stringify({ type: "tool_start", part: { tool, callID, state: { input: { command: args.command } } } }));
    },
    // opencode's own stream is silent about retries.
    event: async ({ event }) => {
      if (event.type === "session.status" && event.properties.status.type === "retry") console.log(JSON.stringify(event.properties.status));
    },
  };
};
