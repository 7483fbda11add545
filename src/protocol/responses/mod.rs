//! `OpenAI`'s Responses.

pub mod reply;
pub mod request;
