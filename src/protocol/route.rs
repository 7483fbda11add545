//! The paths that we can read.

use super::Protocol;

/// The methods of Gemini's sign-in for subscribers that carry no conversation.
const CODE_ASSIST: &str = "loadCodeAssist onboardUser retrieveUserQuota listExperiments fetchAdminControls \
    getCodeAssistGlobalUserSetting setCodeAssistGlobalUserSetting recordCodeAssistMetrics";

/// What a request is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// A model replies.
    Generate,
    /// It takes a conversation, and nobody reads the answer: counting tokens, or compaction.
    Process,
    /// Texts become vectors.
    Embed,
    /// It is about the account or its models.
    Account,
}

/// What a method and a path say of a request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Route {
    pub protocol: Protocol,
    pub task: Task,
    /// The model, if the path names it.
    pub model: Option<String>,
    /// The path asks for a stream.
    pub streams: bool,
    /// It is for Gemini's subscribers, whose requests and replies have an envelope.
    pub is_enveloped: bool,
}

impl Route {
    /// `None` for one that we cannot read. `usual` is the protocol that the client's headers suggest.
    pub fn of(method: &str, path: &str, usual: Protocol) -> Option<Self> {
        let route = |protocol, task| Some(Self { protocol, task, model: None, streams: false, is_enveloped: false });
        if let Some(verb) = path.strip_prefix("/v1internal:") {
            let account =
                CODE_ASSIST.split(' ').any(|known| known == verb).then(|| route(Protocol::Gemini, Task::Account));
            return account
                .flatten()
                .or_else(|| Self::of_gemini(None, verb))
                .map(|route| Self { is_enveloped: true, ..route });
        }
        let rest = ["/v1beta/", "/v1alpha/", "/v1/", "/"].iter().find_map(|version| path.strip_prefix(version))?;
        let is_name = |name: &str| {
            !name.contains("..") && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-:/@".contains(c))
        };
        match (method, rest) {
            ("POST", "messages") => route(Protocol::Messages, Task::Generate),
            ("POST", "messages/count_tokens") => route(Protocol::Messages, Task::Process),
            ("POST", "chat/completions") => route(Protocol::Chat, Task::Generate),
            ("POST", "embeddings") => route(Protocol::Chat, Task::Embed),
            ("POST", "responses") => route(Protocol::Responses, Task::Generate),
            ("POST", "responses/compact" | "responses/input_tokens") => route(Protocol::Responses, Task::Process),
            ("GET", "models") => route(usual, Task::Account),
            ("GET", _) if rest.strip_prefix("models/").is_some_and(is_name) => route(usual, Task::Account),
            ("POST", _) => {
                let (model, verb) = rest.strip_prefix("models/").filter(|name| is_name(name))?.rsplit_once(':')?;
                Self::of_gemini(Some(model), verb)
            }
            _ => None,
        }
    }

    fn of_gemini(model: Option<&str>, verb: &str) -> Option<Self> {
        let task = match verb {
            "generateContent" | "streamGenerateContent" => Task::Generate,
            "countTokens" => Task::Process,
            "embedContent" | "batchEmbedContents" => Task::Embed,
            _ => return None,
        };
        let (model, streams) = (model.map(String::from), verb.starts_with("stream"));
        Some(Self { protocol: Protocol::Gemini, task, model, streams, is_enveloped: false })
    }
}
