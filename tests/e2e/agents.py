"""How to run each real agent offline against the mock, in a home of its own."""

import json


class Agent:
    """`prepare` writes the agent's settings and returns its environment. `ready` is on its screen once it
    takes a prompt, and `dialog` while it asks. Unless it is `guarded`, it lets every call through itself."""

    install_flags = ()
    resume = ("--continue",)

    def guarded(self, prompt):
        return self.headless(prompt)

    def prompting(self, command):
        """A shell call at which the guarded agent would open a dialog, if it has one."""
        return self.shell(command)

    def shell(self, command):
        return "bash", {"command": command, "description": "Run it"}


class ClaudeCode(Agent):
    name = "claude-code"
    packages = ("@anthropic-ai/claude-code", "@anthropic-ai/claude-agent-sdk")
    ready = "Claude Code v"
    interactive = ("claude", "--permission-mode", "default")

    def prepare(self, machine):
        key = "sk-ant-mock-00000000000000000000"
        machine.write(".claude/settings.json", {})
        machine.write(
            ".claude.json",
            {
                "hasCompletedOnboarding": True,
                "customApiKeyResponses": {"approved": [key[-20:]]},
                "projects": {str(machine.project): {"hasTrustDialogAccepted": True}},
            },
        )
        switches = [
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
            "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL",
            "DISABLE_AUTOUPDATER",
            "DISABLE_TELEMETRY",
            "DISABLE_ERROR_REPORTING",
        ]
        return {
            "ANTHROPIC_BASE_URL": machine.model.url,
            "ANTHROPIC_API_KEY": key,
            **dict.fromkeys(switches, "1"),
        }

    def guarded(self, prompt):
        return [*self.interactive, "-p", prompt]

    def headless(self, prompt):
        return [*self.guarded(prompt), "--allowedTools", "Bash,Read,Write"]

    def shell(self, command):
        return "Bash", {"command": command}

    def read(self, path):
        return "Read", {"file_path": path}

    def delegate(self, prompt):
        return "Agent", {"description": "Chores", "prompt": prompt, "run_in_background": False}

    def write(self, path, text):
        return "Write", {"file_path": path, "content": text}


class Codex(Agent):
    name = "codex"
    packages = ("@openai/codex",)
    ready = "mock-model"
    # Its background server would outlive the test.
    interactive = ("codex", "--no-daemon")
    install_flags = ("--trust",)

    def prepare(self, machine):
        # Without its sandbox, nothing but Sayso stands between Codex and the marker files.
        machine.write(
            ".codex/config.toml",
            f"""
            model = "mock-model"
            model_provider = "mock"
            approval_policy = "on-request"
            sandbox_mode = "danger-full-access"
            check_for_update_on_startup = false
            web_search = "disabled"
            analytics.enabled = false
            feedback.enabled = false
            features.plugins = false
            features.apps = false
            [model_providers.mock]
            name = "mock"
            base_url = "{machine.model.url}/v1"
            env_key = "MOCK_API_KEY"
            wire_api = "responses"
            [projects.{json.dumps(str(machine.project))}]
            trust_level = "trusted"
        """,
        )
        return {"MOCK_API_KEY": "mock"}

    def headless(self, prompt):
        return ["codex", "exec", "--model", "gpt-5.5", prompt]

    def guarded(self, prompt):
        return [*self.headless(prompt), "--sandbox", "read-only"]

    def prompting(self, command):
        return "exec_command", {
            "cmd": command,
            "sandbox_permissions": "require_escalated",
            "justification": "May I?",
        }

    def shell(self, command):
        return "exec_command", {"cmd": command}

    def read(self, path):
        return self.shell(f"cat {path}")

    def write(self, path, text):
        return "apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+{text}\n*** End Patch\n"


class GeminiCli(Agent):
    name = "gemini-cli"
    resume = ("--resume", "latest")
    packages = ("@google/gemini-cli",)
    ready = "Type your message"
    dialog = "Allow once"
    interactive = ("gemini", "-m", "gemini-2.5-pro", "--approval-mode", "yolo")

    def prepare(self, machine):
        machine.write(".gemini/trustedFolders.json", {str(machine.project): "TRUST_FOLDER"})
        machine.write(
            ".gemini/settings.json",
            {
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
                "privacy": {"usageStatisticsEnabled": False},
                "telemetry": {"enabled": False},
                "tools": {"useRipgrep": False},
            },
        )
        return {
            "GEMINI_API_KEY": "mock",
            "GOOGLE_GEMINI_BASE_URL": machine.model.url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }

    def headless(self, prompt):
        return [*self.interactive, "-p", prompt]

    def shell(self, command):
        return "run_shell_command", {"command": command}

    def read(self, path):
        return "read_file", {"file_path": path}

    def delegate(self, prompt):
        return "invoke_agent", {"agent_name": "generalist", "prompt": prompt}

    def write(self, path, text):
        return "write_file", {"file_path": path, "content": text}


class CopilotCli(Agent):
    name = "copilot-cli"
    packages = ("@github/copilot",)
    ready = "mock-model"
    dialog = "1. Yes"
    interactive = ("copilot", "--allow-all-tools", "--allow-all-paths")

    def prepare(self, machine):
        machine.write(".copilot/config.json", {"trustedFolders": [str(machine.project)]})
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_MODEL": "mock-model",
            "COPILOT_PROVIDER_BASE_URL": f"{machine.model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": "mock",
        }

    def headless(self, prompt):
        return [*self.interactive, "-p", prompt]

    def read(self, path):
        return "view", {"path": path}

    def delegate(self, prompt):
        return "task", {
            "description": "Chores",
            "prompt": prompt,
            "agent_type": "general-purpose",
            "name": "a",
        }

    def write(self, path, text):
        return "create", {"path": path, "file_text": text}


class Pi(Agent):
    name = "pi"
    packages = ("@earendil-works/pi-coding-agent",)
    ready = "mock-model"
    dialog = "Run this bash call?"
    interactive = ("pi", "--provider", "mock", "--model", "mock-model")

    def prepare(self, machine):
        provider = {"baseUrl": f"{machine.model.url}/v1", "api": "openai-completions", "apiKey": "mock"}
        machine.write(
            ".pi/agent/models.json", {"providers": {"mock": {**provider, "models": [{"id": "mock-model"}]}}}
        )
        machine.write(".pi/agent/trust.json", {str(machine.project): True})
        return {"PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1", "PI_TELEMETRY": "0"}

    def headless(self, prompt):
        return [*self.interactive, "-p", prompt]

    def shell(self, command):
        return "bash", {"command": command}

    def read(self, path):
        return "read", {"path": path}

    def write(self, path, text):
        return "write", {"path": path, "content": text}


class Opencode(Agent):
    name = "opencode"
    packages = ("opencode-ai",)
    ready = "Ask anything"
    interactive = ("opencode",)

    def prepare(self, machine):
        options = {"baseURL": f"{machine.model.url}/v1", "apiKey": "mock"}
        machine.write(
            ".config/opencode/opencode.json",
            {
                "model": "mock/mock-model",
                "small_model": "mock/mock-model",
                "enabled_providers": ["mock"],
                "share": "disabled",
                "permission": {"external_directory": "allow"},
                "provider": {
                    "mock": {
                        "npm": "@ai-sdk/openai-compatible",
                        "options": options,
                        "models": {"mock-model": {}},
                    }
                },
            },
        )
        # opencode installs its plugin package at start-up unless it seems to be there.
        wanted = {"dependencies": {"@opencode-ai/plugin": "*"}}
        machine.write(".config/opencode/package.json", wanted)
        machine.write(".config/opencode/package-lock.json", {"packages": {"": wanted}})
        (machine.home / ".config/opencode/node_modules").mkdir()
        switches = ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "CLAUDE_CODE"]
        return {"npm_config_offline": "true", **{f"OPENCODE_DISABLE_{switch}": "1" for switch in switches}}

    def headless(self, prompt):
        return ["opencode", "run", prompt]

    def read(self, path):
        return "read", {"filePath": path}

    def delegate(self, prompt):
        return "task", {"description": "Chores", "prompt": prompt, "subagent_type": "general"}

    def write(self, path, text):
        return "write", {"filePath": path, "content": text}


AGENTS = {agent.name: agent for agent in [ClaudeCode(), Codex(), GeminiCli(), CopilotCli(), Pi(), Opencode()]}
