use serde::{Deserialize, Serialize};

/// What becomes of pictures on their way to a cloud model.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
pub struct MediaSettings {
    pub images: Images,
    pub ocr_model: String,
}

impl Default for MediaSettings {
    fn default() -> Self {
        Self { images: Images::Redact, ocr_model: "PaddlePaddle/PP-OCRv6_small_rec_onnx".into() }
    }
}

impl MediaSettings {
    /// The OCR model, if pictures are to be painted.
    pub fn ocr_model_in_use(&self) -> Option<&str> {
        Some(self.ocr_model.trim()).filter(|model| *model != "none" && self.images == Images::Redact)
    }
}

/// A picture that is sent has lost its metadata, except with [`Self::Allow`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Images {
    /// Its values are painted over.
    Redact,
    /// It keeps its session on the local model.
    Local,
    /// It is withheld until the owner approves it.
    Ask,
    Block,
    Allow,
}
