//! A model's files in the standard Hugging Face cache, which other tools share.

use std::{
    fs,
    path::{Path, PathBuf},
};

use hf_hub::{Cache, Repo, RepoType};

use super::{
    cache, folder,
    hub::{Download, Hub},
};

/// The revisions of the defaults, and of those that figures were measured on. Any other model is taken from its main branch.
const PINNED: [(&str, &str); 5] = [
    ("PaddlePaddle/PP-OCRv6_small_det_onnx", "28fe5895c24fd108c19eb3e8479f4ab385fbfc62"),
    ("PaddlePaddle/PP-OCRv6_small_rec_onnx", "b8f84f0b80c529de40b4fbb3544b84fa7233a513"),
    ("dslim/bert-base-NER", "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc"),
    ("dslim/distilbert-NER", "dfa2838a127384aabb82ed7719e16dab84c42a2a"),
    ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"),
];

fn repo_of(id: &str) -> Repo {
    let revision = PINNED.iter().find(|(pinned, _)| *pinned == id).map_or("main", |(_, revision)| revision);
    Repo::with_revision(id.into(), RepoType::Model, revision.into())
}

/// Which files make a model.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// A graph, its tokenizer and its config.
    Transformers,
    /// `inference.onnx` and `inference.yml`.
    Paddle,
}

pub const PADDLE_GRAPH: &str = "inference.onnx";

/// Returns the .onnx file.
pub fn model(id: &str, layout: Layout, show_progress: bool) -> Result<PathBuf, String> {
    let repo = repo_of(id);
    let root = cache::hub()?;
    let home = root.join(repo.folder_name());
    if let Some(model) = cached(&root, &repo, layout) {
        return Ok(model);
    }
    if cache::is_offline() {
        return Err(format!(
            "`{id}` is not in the cache at {}, and HF_HUB_OFFLINE forbids a download.",
            root.display()
        ));
    }
    let _lock = cache::lock(&root.join(".locks").join(repo.folder_name()))?;
    if let Some(model) = cached(&root, &repo, layout) {
        return Ok(model);
    }
    let tokio = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let tokio = tokio.map_err(|error| format!("the download of `{id}` could not start: {error}."))?;
    let pulled = tokio.block_on(pull(&repo, &home, layout, show_progress));
    // Dropping it would wait for a name look-up that has hung.
    tokio.shutdown_background();
    let (commit, model) = pulled?;
    Cache::new(root).repo(repo).create_ref(&commit).map_err(cache::unusable(&home))?;
    Ok(model)
}

pub fn is_cached(id: &str, layout: Layout) -> bool {
    cache::hub().is_ok_and(|root| cached(&root, &repo_of(id), layout).is_some())
}

/// A model that the user has fetched themselves will do.
fn cached(root: &Path, repo: &Repo, layout: Layout) -> Option<PathBuf> {
    let home = root.join(repo.folder_name());
    [repo.revision(), "main"].into_iter().find_map(|revision| {
        let commit = fs::read_to_string(home.join("refs").join(revision)).unwrap_or_else(|_| revision.into());
        let snapshot = home.join("snapshots").join(commit.trim());
        match layout {
            Layout::Transformers => folder::model_in(&snapshot).ok(),
            Layout::Paddle => Some(snapshot.join(PADDLE_GRAPH))
                .filter(|graph| graph.is_file() && graph.with_extension("yml").is_file()),
        }
    })
}

/// Returns the commit and the .onnx file.
async fn pull(repo: &Repo, home: &Path, layout: Layout, show_progress: bool) -> Result<(String, PathBuf), String> {
    let hub = Hub::new(repo.clone())?;
    let model = if layout == Layout::Paddle { hub.open(PADDLE_GRAPH).await? } else { open_model(&hub).await? };
    let model = model.ok_or_else(|| {
        format!("the hub has no .onnx file for `{}`. Check the name, or choose a model exported to ONNX.", repo.url())
    })?;
    let name = model.name.clone();
    let commit = model.commit.clone().unwrap_or_else(|| repo.revision().into());
    let snapshot = Snapshot { hub, folder: home.join("snapshots").join(&commit), show_progress };
    snapshot.keep(model).await?;
    if layout == Layout::Paddle {
        return snapshot.fetch("inference.yml").await.map(|_| (commit, snapshot.folder.join(name)));
    }

    snapshot.fetch(&format!("{name}.data")).await?;
    let (mut weights, mut part) = (format!("{name}_data"), 0);
    while snapshot.fetch(&weights).await? {
        part += 1;
        weights = format!("{name}_data_{part}");
    }
    // The tokenizer comes last, as a snapshot that has one is taken for complete.
    for file in folder::CONFIGS.into_iter().chain(["tokenizer_config.json"]).chain(folder::TOKENIZERS) {
        let is_beside = match name.rsplit_once('/') {
            Some((subfolder, _)) => snapshot.fetch(&format!("{subfolder}/{file}")).await?,
            None => false,
        };
        if !is_beside {
            snapshot.fetch(file).await?;
        }
    }
    Ok((commit, folder::complete(snapshot.folder.join(name))?))
}

async fn open_model(hub: &Hub) -> Result<Option<Download>, String> {
    for name in folder::usual_names() {
        if let Some(model) = hub.open(&name).await? {
            return Ok(Some(model));
        }
    }
    let is_in_reach = |name: &String| !name.strip_prefix("onnx/").unwrap_or(name).contains('/');
    match folder::best_of(hub.listing().await.into_iter().filter(is_in_reach)) {
        Some(name) => hub.open(&name).await,
        None => Ok(None),
    }
}

struct Snapshot {
    hub: Hub,
    folder: PathBuf,
    show_progress: bool,
}

impl Snapshot {
    /// Returns whether the repository has the file.
    async fn fetch(&self, name: &str) -> Result<bool, String> {
        match self.hub.open(name).await? {
            Some(download) => self.keep(download).await.map(|()| true),
            None => Ok(false),
        }
    }

    async fn keep(&self, download: Download) -> Result<(), String> {
        let target = self.folder.join(&download.name);
        if target.is_file() { Ok(()) } else { download.save(&target, self.show_progress).await }
    }
}
