//! Progress on standard error.

use std::io::{self, IsTerminal};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub fn bar(name: &str, bytes: Option<u64>, show: bool) -> ProgressBar {
    if !show {
        return ProgressBar::hidden();
    }
    // A bar is not drawn in a log, where a long silence would look like a hang.
    if !io::stderr().is_terminal() {
        eprintln!("Downloading {name}");
    }
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes} {bytes_per_sec}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    bytes
        .map_or_else(ProgressBar::no_length, ProgressBar::new)
        .with_style(style)
        .with_message(name.to_owned())
        .with_finish(ProgressFinish::Abandon)
}

/// A bar for so many steps, which only a terminal shows.
pub fn counter(name: &'static str, steps: usize, show: bool) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {eta}").unwrap_or_else(|_| ProgressStyle::default_bar());
    if show { ProgressBar::new(steps as u64) } else { ProgressBar::hidden() }.with_style(style).with_message(name)
}
