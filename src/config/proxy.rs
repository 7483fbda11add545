//! The `proxy` setting.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::{Error, Result};

/// Where the proxy sends requests.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub struct ProxySettings {
    pub providers: BTreeMap<String, Provider>,
}

/// A server that runs models.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "an object with a baseUrl")]
pub struct Provider {
    /// A request's path is added to it.
    pub base_url: String,
    /// The variable that holds its key, for a request that has none of the client's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub api_key_env: Option<String>,
}

impl Provider {
    /// Whether its address is one that can be called.
    pub fn has_valid_url(&self) -> bool {
        Url::parse(&self.base_url).is_ok_and(|url| matches!(url.scheme(), "http" | "https"))
    }
}

impl ProxySettings {
    pub(super) fn check(&self) -> Result<()> {
        let Some((name, _)) = self.providers.iter().find(|(_, provider)| !provider.has_valid_url()) else {
            return Ok(());
        };
        let problem = "write it with http:// or https://, as in http://127.0.0.1:11434".into();
        Err(Error::Setting { path: format!("proxy.providers.{name}.baseUrl"), problem })
    }
}
