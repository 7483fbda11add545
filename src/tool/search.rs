//! The host offers most tools behind one that is called `tool_call`.

use serde_json::Value;

pub const FORWARDER: &str = "tool_call";

/// The tool that really runs, and its parameters. `openclaw:core:read` is `read`. An MCP server's `read` is not.
pub fn behind<'a>(tool: &'a str, params: &'a Value) -> (&'a str, &'a Value) {
    let Some(id) = params["id"].as_str().filter(|_| tool == FORWARDER) else { return (tool, params) };
    let name = id.rsplit_once(':').filter(|_| id.starts_with("openclaw:")).map_or(id, |(_, name)| name);
    (name.trim(), &params["args"])
}
