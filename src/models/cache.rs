//! Where downloads are kept, and whether new ones are allowed.

use std::{
    env,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

/// An empty variable counts as unset.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

pub fn is_offline() -> bool {
    variable("HF_HUB_OFFLINE").is_some_and(|value| ["1", "true", "yes", "on"].contains(&value.to_lowercase().as_str()))
}

pub fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}

pub fn path_in(name: &str) -> Option<PathBuf> {
    variable(name).and_then(|value| std::path::absolute(expand_home(Path::new(&value))).ok())
}

fn root() -> Result<PathBuf, String> {
    path_in("XDG_CACHE_HOME")
        .or_else(|| env::home_dir().map(|home| home.join(".cache")))
        .ok_or_else(|| "there is no home folder to keep downloads in. Set XDG_CACHE_HOME.".into())
}

/// Our own folder for what can be fetched or worked out again.
pub fn own() -> Result<PathBuf, String> {
    Ok(root()?.join("fogclaw"))
}

pub fn hugging_face_home() -> Result<PathBuf, String> {
    path_in("HF_HOME").map_or_else(|| Ok(root()?.join("huggingface")), Ok)
}

pub fn hub() -> Result<PathBuf, String> {
    path_in("HF_HUB_CACHE").map_or_else(|| Ok(hugging_face_home()?.join("hub")), Ok)
}

/// Waits until no other process downloads into `folder`. The lock ends with the returned file, or with the process.
pub fn lock(folder: &Path) -> Result<File, String> {
    fs::create_dir_all(folder).map_err(unusable(folder))?;
    let path = folder.join("fogclaw.lock");
    let file = File::create(&path).map_err(unusable(&path))?;
    file.lock().map_err(unusable(&path))?;
    Ok(file)
}

/// For `map_err`.
pub fn unusable(path: &Path) -> impl Fn(io::Error) -> String {
    move |error| format!("{} cannot be used: {error}. Check its permissions and the disk's free space.", path.display())
}
