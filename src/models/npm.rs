//! Gets a package's tarball through npm, which alone knows the user's registry, proxy and credentials.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use indicatif::ProgressBar;

use super::cache;

const POLL: Duration = Duration::from_millis(100);
const STALL_LIMIT: Duration = Duration::from_secs(45);

/// `folder` is an empty one, and is npm's cache too: its growth is the only sign of progress that npm gives.
pub fn pack(name: &str, version: &str, folder: &Path, bar: &ProgressBar) -> Result<PathBuf, String> {
    let failed = |why: &str| {
        format!(
            "ONNX Runtime ({name}@{version}) could not be downloaded: {why}. Check npm, its registry and the network, \
             then run `fogclaw model pull`; or set `ner.runtime` to an installed library."
        )
    };
    let program = which::which("npm").map_err(|_| failed("npm is not on the PATH"))?;
    let log = folder.join("errors.log");
    let mut npm = Command::new(program)
        .args(["pack", &format!("{name}@{version}"), "--pack-destination=.", "--cache=cache", "--ignore-scripts"])
        .args(["--fetch-retries=0", "--update-notifier=false", "--loglevel=error", "--color=false"])
        // Inherited from an npm script, these would leave no tarball.
        .args(["--dry-run=false", "--workspaces=false"])
        .current_dir(folder)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(File::create(&log).map_err(cache::unusable(&log))?)
        .spawn()
        .map_err(|error| failed(&format!("npm did not start ({error})")))?;
    let (mut received, mut last_change) = (0, Instant::now());
    while matches!(npm.try_wait(), Ok(None)) {
        let bytes = bytes_in(folder);
        if bytes != received {
            (received, last_change) = (bytes, Instant::now());
            bar.set_position(bytes.min(bar.length().unwrap_or(bytes)));
        } else if last_change.elapsed() > STALL_LIMIT {
            npm.kill().and_then(|()| npm.wait()).ok();
            return Err(failed("the registry stopped answering"));
        }
        thread::sleep(POLL);
    }
    if npm.wait().is_ok_and(|status| status.success()) {
        return Ok(folder.join(format!("{name}-{version}.tgz")));
    }
    // Only the code is passed on, as the rest may hold a URL with credentials.
    let errors = fs::read_to_string(log).unwrap_or_default();
    let code =
        errors.lines().find_map(|line| line.strip_prefix("npm error code ").or(line.strip_prefix("npm ERR! code ")));
    Err(failed(&format!("npm failed with {}", code.unwrap_or("an error"))))
}

fn bytes_in(folder: &Path) -> u64 {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter_map(|entry| {
            entry.metadata().ok().map(|about| if about.is_dir() { bytes_in(&entry.path()) } else { about.len() })
        })
        .sum()
}
