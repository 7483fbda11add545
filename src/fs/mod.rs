//! Paths, and files that hold private data.

pub mod private_file;
mod resolve;

pub use resolve::{LONGEST_PATH, resolve};
