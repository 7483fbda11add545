//! Google's Gemini, with an API key or a subscription.

pub mod reply;
pub mod request;
