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
            let own_url = &config["models"]["providers"][id]["baseUrl"];
            let url = setting("remote.baseUrl").map_or(own_url, |(_, url)| url);
            // With the router on, an address proves nothing: the provider must be that of a named model.
            let local = if router.enabled {
                url == own_url && router.named().any(|model| model.split('/').next() == Some(id))
            } else {
                matches!(id, "ollama" | "lmstudio") && url.as_str().is_none_or(is_loopback)
            };
            let entry = (path, id.to_string());
            if !ON_DEVICE.contains(&id) && !local && !found.contains(&entry) {
                found.push(entry);
            }
        }
    }
    found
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
