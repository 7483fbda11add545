//! `OpenAI`'s Chat Completions, and its embeddings.

pub mod reply;
pub mod request;
