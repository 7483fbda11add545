//! The settings by which something that seems to stay with the owner goes further.

use std::env;

use serde_json::Value;
use url::Url;

use crate::engine::Chat;

const GATEWAY_PORT: u16 = 18789;
const PROXY_VARIABLES: [&str; 6] = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy"];

/// Those of the gateway, of the providers and of the proxies that are on this machine.
pub fn ports(config: &Value) -> Vec<u16> {
    let providers = config["models"]["providers"].as_object().into_iter().flat_map(|all| all.values());
    let urls = providers.map(|provider| &provider["baseUrl"]).chain([&config["proxy"]["proxyUrl"]]);
    let urls = urls.filter_map(|url| url.as_str().map(String::from));
    let urls = urls.chain(PROXY_VARIABLES.iter().filter_map(|name| env::var(name).ok()));
    let is_here = |url: &Url| {
        url.host_str().is_some_and(|host| host.starts_with("127.") || ["localhost", "[::1]", "0.0.0.0"].contains(&host))
    };
    let served = urls.filter_map(|url| Url::parse(&url).ok().filter(is_here)?.port_or_known_default());
    let set = config["gateway"]["port"].as_u64().and_then(|port| port.try_into().ok());
    let given = env::var("OPENCLAW_GATEWAY_PORT").ok().and_then(|port| port.parse().ok());
    served.chain([set.unwrap_or(GATEWAY_PORT)]).chain(given).collect()
}

/// The targets to which it forwards a plugin's approvals.
pub fn question_chats(config: &Value) -> Vec<Chat> {
    let forwarding = &config["approvals"]["plugin"];
    let is_on = forwarding["enabled"] == true && ["targets", "both"].iter().any(|mode| forwarding["mode"] == *mode);
    let chat = |target: &Value| {
        let id = target["to"].as_str().map_or_else(|| target["to"].to_string(), String::from);
        Chat { channel: target["channel"].as_str().map(String::from), id: Some(id) }
    };
    forwarding["targets"].as_array().filter(|_| is_on).into_iter().flatten().map(chat).collect()
}
