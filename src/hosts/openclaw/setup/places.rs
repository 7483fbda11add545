//! What setup knows about the layout of `openclaw.json`, as of `OpenClaw` 2026.9.6. `*` is any key or index.

pub const PLUGIN: &str = "plugins.entries.fogclaw";
pub const PLUGIN_SETTINGS: &str = "plugins.entries.fogclaw.config";
pub const PLUGIN_SWITCH: &str = "plugins.entries.fogclaw.config.enabled";

/// Chat models below `agents.defaults` and each agent: a reference, or `{ primary, fallbacks }`.
pub const AGENT_MODELS: &[&str] = &[
    "model",
    "utilityModel",
    "imageModel",
    "pdfModel",
    "subagents.model",
    "heartbeat.model",
    "compaction.model",
    "compaction.memoryFlush.model",
    "embeddedAgent.cyberFailover.model",
    "tools.exec.reviewer.model",
    "tts.summaryModel",
];

/// Chat models elsewhere, in the same two shapes.
pub const SHARED_MODELS: &[&str] = &[
    "tools.exec.reviewer.model",
    "tts.summaryModel",
    "hooks.gmail.model",
    "hooks.mappings.*.model",
    "channels.modelByChannel.*.*",
    "channels.clickclack.model",
    "channels.clickclack.accounts.*.model",
    "channels.discord.voice.model",
    "channels.discord.voice.tts.summaryModel",
    "channels.discord.accounts.*.voice.model",
    "channels.discord.accounts.*.voice.tts.summaryModel",
    "channels.feishu.tts.summaryModel",
    "channels.feishu.accounts.*.tts.summaryModel",
    "plugins.entries.active-memory.config.model",
    "plugins.entries.active-memory.config.modelFallback",
    "plugins.entries.imap.config.accounts.*.model",
    "plugins.entries.llm-task.config.defaultModel",
    "plugins.entries.memory-core.config.dreaming.model",
    "plugins.entries.memory-core.config.dreaming.execution.defaults.model",
    "plugins.entries.memory-core.config.dreaming.phases.*.execution.model",
];

/// The one model whose provider is a setting of its own, and that setting.
pub const TASK_MODEL: &str = "plugins.entries.llm-task.config.defaultModel";
pub const TASK_PROVIDER: &str = "plugins.entries.llm-task.config.defaultProvider";

/// Objects that name a model in two members: where they are, the provider's member, and the model's.
pub const SPLIT_MODELS: &[(&str, &str, &str)] = &[
    ("plugins.entries.llm-task.config", "defaultProvider", "defaultModel"),
    ("tools.media.models.*", "provider", "model"),
];

/// The list of the owners of all channels.
pub const OWNERS: &str = "commands.ownerAllowFrom";

/// Below a channel: the people who may write to the agent directly.
pub const SENDERS: &[&str] = &["allowFrom.*", "dm.allowFrom.*", "accounts.*.allowFrom.*", "accounts.*.dm.allowFrom.*"];

/// Other names by which an entry in a list of people may give its channel.
pub const CHANNEL_ALIASES: &[(&str, &str)] = &[
    ("gchat", "googlechat"),
    ("google-chat", "googlechat"),
    ("imsg", "imessage"),
    ("internet-relay-chat", "irc"),
    ("lark", "feishu"),
    ("nc", "nextcloud-talk"),
    ("nc-talk", "nextcloud-talk"),
    ("teams", "msteams"),
    ("tg", "telegram"),
    ("twitch-chat", "twitch"),
    ("zl", "zalo"),
    ("zlu", "zalouser"),
];

/// Below `agents.defaults` and each agent: the models that may be chosen.
pub const ALLOW: &str = "modelPolicy.allow";

/// The host gives these aliases to a model that is listed in `agents.defaults.models` without one.
pub const BUILT_IN_ALIASES: &[(&str, &str)] = &[
    ("opus", "anthropic/claude-opus-5"),
    ("sonnet", "anthropic/claude-sonnet-5"),
    ("gpt", "openai/gpt-5.4"),
    ("gpt-mini", "openai/gpt-5.4-mini"),
    ("gpt-nano", "openai/gpt-5.4-nano"),
    ("gemini", "google/gemini-3.1-pro-preview"),
    ("gemini-flash", "google/gemini-3-flash-preview"),
    ("gemini-flash-lite", "google/gemini-3.1-flash-lite"),
];

/// Providers that stand for a runtime.
pub const RUNTIME_PROVIDERS: &[&str] = &["claude-cli", "google-gemini-cli", "codex", "codex-cli", "openai-codex"];

/// Services that are not chat models, and what they receive.
pub const SERVICES: &[(&str, &str)] = &[
    ("agents.defaults.mediaModels.image", "Prompts for image generation"),
    ("agents.defaults.mediaModels.video", "Prompts for video generation"),
    ("agents.defaults.mediaModels.music", "Prompts for music generation"),
    ("agents.defaults.voiceModel", "Speech and spoken text"),
    ("agents.defaults.decisionModel", "Questions for the decision model"),
    ("agents.entries.*.decisionModel", "Questions for the decision model"),
    ("tts.provider", "Replies that are read aloud"),
    ("agents.entries.*.tts.provider", "Replies that are read aloud"),
    ("talk.provider", "Replies that are read aloud"),
    ("talk.realtime", "Live voice conversations"),
    ("channels.discord.voice.realtime", "Live voice conversations"),
    ("channels.discord.accounts.*.voice.realtime", "Live voice conversations"),
    ("channels.reef.guard.pinnedModel", "Messages that Reef's guard checks"),
    ("tools.media.models.*.provider", "Incoming images, voice notes and videos"),
    ("plugins.entries.logbook.config.visionModel", "Screenshots"),
    ("plugins.entries.memory-lancedb.config.embedding", "Memories and searches of them"),
    ("plugins.entries.google.config.webSearch.model", "Search queries"),
    ("plugins.entries.xai.config.webSearch.model", "Search queries"),
    ("plugins.entries.xai.config.xSearch.model", "Search queries"),
    ("plugins.entries.xai.config.codeExecution.model", "Tasks for remote code execution"),
];

/// Speech providers and embedders that run on the user's own machine.
pub const ON_DEVICE: &[&str] = &["none", "local", "tts-local-cli", "mlx", "system"];
