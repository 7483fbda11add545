//! Requests to the Hugging Face hub. hf-hub's own client has no time limits and checks no hash.

use std::{
    fs::{self, File},
    io::Write,
    path::Path,
    time::Duration,
};

use hf_hub::{Repo, api::RepoInfo};
use reqwest::{Client, Response, StatusCode, Url, Version, redirect::Policy};
use sha2::{Digest, Sha256};

use super::{cache, progress};

const CONNECT_LIMIT: Duration = Duration::from_secs(10);
const STALL_LIMIT: Duration = Duration::from_secs(30);
const MAX_REDIRECTS: usize = 10;

pub fn is_id(model: &str) -> bool {
    model.split('/').count() <= 2 && is_plain_path(model)
}

/// Whether a name can go into a URL as it is, and stays inside the folder that it is joined to.
fn is_plain_path(path: &str) -> bool {
    path.split('/').all(|part| {
        part.starts_with(|first: char| first != '.')
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
    })
}

/// One repository on the hub.
pub struct Hub {
    client: Client,
    endpoint: Url,
    token: Option<String>,
    repo: Repo,
}

/// A file whose body has not been read yet.
pub struct Download {
    pub name: String,
    pub commit: Option<String>,
    sha256: Option<String>,
    size: Option<u64>,
    response: Response,
}

impl Hub {
    pub fn new(repo: Repo) -> Result<Self, String> {
        let endpoint = cache::variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
        let endpoint = Url::parse(&format!("{}/", endpoint.trim_end_matches('/')))
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or("HF_ENDPOINT is not an http or https address. Correct it, or unset it.")?;
        let client = Client::builder()
            .user_agent(concat!("fogclaw/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_LIMIT)
            .read_timeout(STALL_LIMIT)
            // A large file's hash is in the headers of the redirect.
            .redirect(Policy::none())
            .build()
            .map_err(|error| format!("no HTTPS client could be made: {error}. Check the system's certificates."))?;
        Ok(Self { client, endpoint, token: token(), repo })
    }

    /// `None` if the repository has no such file.
    pub async fn open(&self, name: &str) -> Result<Option<Download>, String> {
        self.get(&format!("{}/resolve/{}/{name}", self.repo.url(), self.repo.revision()), name).await
    }

    /// Empty on a mirror that serves only files.
    pub async fn listing(&self) -> Vec<String> {
        let path = format!("api/{}", self.repo.api_url());
        let Ok(Some(listing)) = self.get(&path, "the list of files").await else { return Vec::new() };
        let files = listing.response.json::<RepoInfo>().await.map(|info| info.siblings).unwrap_or_default();
        files.into_iter().map(|file| file.rfilename).filter(|name| is_plain_path(name)).collect()
    }

    async fn get(&self, path: &str, name: &str) -> Result<Option<Download>, String> {
        let id = self.repo.url();
        let astray = || format!("the hub's redirects for {name} of `{id}` lead nowhere. Check HF_ENDPOINT.");
        let mut url = self.endpoint.join(path).map_err(|_| astray())?;
        let (mut commit, mut sha256, mut size) = (None, None, None);
        for _ in 0..MAX_REDIRECTS {
            // The storage behind the hub gets no token, and its ETags look like SHA-256 without being it.
            let is_hub = url.origin() == self.endpoint.origin();
            let mut request = self.client.get(url.clone());
            if let Some(token) = self.token.as_ref().filter(|_| is_hub) {
                request = request.bearer_auth(token);
            }
            let response = request.send().await.map_err(|error| self.unreachable(&error))?;
            let header = |name: &str| response.headers().get(name).and_then(|value| value.to_str().ok());
            if is_hub {
                let etag = header("x-linked-etag").or(header("etag").filter(|_| response.status().is_success()));
                sha256 = sha256.or(etag.and_then(sha256_in));
                commit = commit.or(header("x-repo-commit").filter(|hash| is_plain_path(hash)).map(str::to_owned));
                size = size.or(header("x-linked-size").and_then(|size| size.parse().ok()));
            }
            match response.status() {
                StatusCode::OK => {
                    let size = size.or(response.content_length());
                    return Ok(Some(Download { name: name.into(), commit, sha256, size, response }));
                }
                StatusCode::NOT_FOUND if is_hub => return Ok(None),
                StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN if is_hub => {
                    let sent = if self.token.is_some() { "with your token" } else { "without a token" };
                    return Err(format!(
                        "the hub refused `{id}` {sent}. Either the name is wrong, or the model is private or gated: \
                         set HF_TOKEN to a token that may read it."
                    ));
                }
                status if status.is_redirection() => {
                    url = header("location").and_then(|location| url.join(location).ok()).ok_or_else(astray)?;
                }
                status => return Err(format!("the hub answered {status} for {name} of `{id}`. Try again later.")),
            }
        }
        Err(astray())
    }

    /// Leaves out reqwest's own words, which hold the URL and so any credentials in it.
    fn unreachable(&self, error: &reqwest::Error) -> String {
        if error.is_builder() {
            return "the hub's token cannot be sent. Check HF_TOKEN for stray characters.".into();
        }
        format!(
            "`{}` is not in the cache, and the hub at {} {}. Check the network, any proxy and HF_ENDPOINT, then run \
             `fogclaw model pull`.",
            self.repo.url(),
            self.endpoint.origin().ascii_serialization(),
            if error.is_timeout() { "did not answer in time" } else { "cannot be reached" }
        )
    }
}

impl Download {
    /// `target` appears only once it is whole. The caller holds the cache's lock.
    pub async fn save(self, target: &Path, show_progress: bool) -> Result<(), String> {
        // A fixed name, so that the next try overwrites what a killed process left.
        let mut partial = target.as_os_str().to_owned();
        partial.push(".incomplete");
        let partial = Path::new(&partial);
        if let Some(folder) = target.parent() {
            fs::create_dir_all(folder).map_err(cache::unusable(folder))?;
        }
        if let Err(problem) = self.write(partial, show_progress).await {
            fs::remove_file(partial).ok();
            return Err(problem);
        }
        fs::rename(partial, target).map_err(cache::unusable(target))
    }

    async fn write(mut self, path: &Path, show_progress: bool) -> Result<(), String> {
        let name = &self.name;
        let interrupted = || format!("the download of {name} was interrupted. Run `fogclaw model pull` to try again.");
        let marks_its_end =
            self.response.version() >= Version::HTTP_2 || self.response.headers().contains_key("transfer-encoding");
        if self.size.is_none() && self.sha256.is_none() && !marks_its_end {
            return Err(format!("the hub gave no size or hash to tell a whole {name} by. Check HF_ENDPOINT."));
        }
        let mut file = File::create(path).map_err(cache::unusable(path))?;
        let bar = progress::bar(name, self.size, show_progress);
        let (mut hash, mut received) = (Sha256::new(), 0);
        while let Some(chunk) = self.response.chunk().await.map_err(|_| interrupted())? {
            file.write_all(&chunk).map_err(cache::unusable(path))?;
            hash.update(&chunk);
            received += chunk.len() as u64;
            bar.set_position(received);
        }
        if self.size.is_some_and(|size| size != received) {
            return Err(interrupted());
        }
        if self.sha256.is_some_and(|expected| expected != hex::encode(hash.finalize())) {
            return Err(format!(
                "{name} arrived corrupt: its SHA-256 is not the hub's, so it was not kept. Run `fogclaw model pull` to \
                 try again."
            ));
        }
        file.sync_all().map_err(cache::unusable(path))
    }
}

fn token() -> Option<String> {
    cache::variable("HF_TOKEN").or_else(|| cache::variable("HF_ACCESS_TOKEN")).or_else(|| {
        let file = cache::path_in("HF_TOKEN_PATH").or_else(|| Some(cache::hugging_face_home().ok()?.join("token")))?;
        Some(fs::read_to_string(file).ok()?.trim().to_owned()).filter(|token| !token.is_empty())
    })
}

/// The tag of a small file is a git object id instead.
fn sha256_in(etag: &str) -> Option<String> {
    let tag = etag.trim_start_matches("W/").trim_matches('"');
    (tag.len() == 64 && tag.bytes().all(|byte| byte.is_ascii_hexdigit())).then(|| tag.to_ascii_lowercase())
}
