//! Where the host sends memory files, transcripts and queries for embeddings.

use serde_json::Value;

use super::{path::Path, places::ON_DEVICE, scope::Scope};
use crate::config::RouterSettings;

/// Each setting that chooses an embedder which is not known to be local, with that provider's id.
pub fn remote(config: &Value, router: &RouterSettings) -> Vec<(Path, String)> {
    if config["plugins"]["slots"]["memory"] == "none" {
        return Vec::new();
    }
    let shared = Path::new("memory.search");
    let mut searches: Vec<_> = Scope::agents(config).iter().map(|agent| agent.path.join("memory.search")).collect();
    if searches.is_empty() {
        searches.push(shared.clone());
    }
    let mut found = Vec::new();
    for search in &searches {
        let setting = |key: &str| [search, &shared].iter().find_map(|base| base.find(config, key).pop());
        if setting("enabled").is_some_and(|(_, enabled)| enabled == false) {
            continue;
        }
        let provider = setting("provider").unwrap_or((shared.key("provider"), &Value::Null));
        for (path, id) in std::iter::once(provider).chain(setting("fallback")) {
            let id = id.as_str().filter(|id| *id != "auto").unwrap_or("openai");
            let url = setting("remote.baseUrl").and_then(|(_, url)| url.as_str());
            let entry = (path, id.to_string());
            if !is_local_service(config, router, id, url) && !found.contains(&entry) {
                found.push(entry);
            }
        }
    }
    found
}

/// Whether a provider may have texts as they are. `url` is the one that the host has been given for this use of it.
pub fn is_local_service(config: &Value, router: &RouterSettings, id: &str, url: Option<&str>) -> bool {
    let own_url = config["models"]["providers"][id]["baseUrl"].as_str();
    let url = url.or(own_url);
    // With the router on, an address proves nothing: the provider must be that of a named model.
    let is_served_here = if router.enabled {
        url == own_url && router.named().any(|model| model.split('/').next() == Some(id))
    } else {
        matches!(id, "ollama" | "lmstudio") && url.is_none_or(is_loopback)
    };
    is_served_here || ON_DEVICE.contains(&id)
}

pub fn cloud_embedders(config: &Value, router: &RouterSettings) -> Vec<String> {
    remote(config, router).into_iter().map(|(path, _)| path.to_string()).collect()
}

/// The router's settings in the host's configuration.
pub fn router_in(config: &Value) -> RouterSettings {
    serde_json::from_value(config["plugins"]["entries"]["fogclaw"]["config"]["router"].clone()).unwrap_or_default()
}

fn is_loopback(url: &str) -> bool {
    url::Url::parse(url).is_ok_and(|url| matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")))
}
