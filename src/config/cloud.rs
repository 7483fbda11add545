//! Models that are known to run on somebody else's servers. A model that is not known here may do so too.

/// The domains of the providers' own services.
const DOMAINS: [&str; 24] = [
    "amazonaws.com",
    "anthropic.com",
    "azure.com",
    "cerebras.ai",
    "chatgpt.com",
    "cloudflare.com",
    "deepinfra.com",
    "deepseek.com",
    "fireworks.ai",
    "githubcopilot.com",
    "googleapis.com",
    "groq.com",
    "huggingface.co",
    "minimax.io",
    "mistral.ai",
    "moonshot.ai",
    "nvidia.com",
    "ollama.com",
    "openai.com",
    "openrouter.ai",
    "together.xyz",
    "vercel.sh",
    "x.ai",
    "z.ai",
];

/// Whose servers those are, for `provider/model` and the address at which the host reaches it.
pub fn where_it_runs(model: &str, base_url: Option<&str>) -> Option<&'static str> {
    let model = model.to_lowercase();
    let name = model.split('@').next().unwrap_or_default();
    // A local Ollama passes these on.
    let tag = name.rsplit_once(':').map(|(_, tag)| tag);
    let is_ollamas = name.starts_with("ollama-cloud/")
        || tag.is_some_and(|tag| tag == "cloud" || tag.ends_with("-cloud"))
        || (name.starts_with("ollama") && name.ends_with("-cloud"));
    let url = base_url.and_then(|url| url::Url::parse(url).ok());
    let host = format!(".{}", url.as_ref().and_then(|url| url.host_str()).unwrap_or_default());
    let by_address = DOMAINS.into_iter().find(|domain| host.ends_with(&format!(".{domain}")));
    is_ollamas.then_some("ollama.com").or(by_address)
}
