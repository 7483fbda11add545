//! A graph in ONNX Runtime: tokens or pixels in, numbers out.

use std::{
    path::Path,
    sync::{Mutex, PoisonError},
};

use once_cell::sync::OnceCell;
use ort::{
    environment::Environment,
    logging::LogLevel,
    session::Session,
    value::{DynValue, Tensor, TensorElementType},
};

/// A tensor, under the name that a graph would ask for it by.
pub struct Input {
    pub name: &'static str,
    pub shape: Vec<usize>,
    pub values: Vec<i64>,
}

impl Input {
    /// A batch of one sequence.
    pub fn row(name: &'static str, values: Vec<i64>) -> Self {
        Self { name, shape: vec![1, values.len()], values }
    }

    /// What every transformer encoder takes.
    pub fn for_encoder(ids: Vec<i64>) -> Vec<Self> {
        vec![
            Self::row("attention_mask", vec![1; ids.len()]),
            Self::row("token_type_ids", vec![0; ids.len()]),
            Self::row("input_ids", ids),
        ]
    }

    fn into_value(self, element: Option<TensorElementType>) -> ort::Result<DynValue> {
        if element == Some(TensorElementType::Bool) {
            let flags: Vec<_> = self.values.iter().map(|&value| value != 0).collect();
            return Ok(Tensor::from_array((self.shape, flags))?.into_dyn());
        }
        Ok(Tensor::from_array((self.shape, self.values))?.into_dyn())
    }
}

pub struct Output {
    pub shape: Vec<usize>,
    pub values: Vec<f32>,
}

impl Output {
    pub fn unexpected(&self) -> String {
        format!("the model's output has the shape {:?}, which does not fit its configuration", self.shape)
    }
}

pub struct Graph {
    session: Mutex<Session>,
    inputs: Vec<(String, Option<TensorElementType>)>,
    output: String,
}

impl Graph {
    /// The graph must have one of the `outputs`, if any are named. A process keeps the first `runtime` that it is given.
    pub fn load(onnx: &Path, runtime: &Path, outputs: &[&'static str]) -> Result<Self, String> {
        let session = open(environment(runtime)?, onnx)
            .map_err(|error| format!("{} is no usable ONNX model: {error}", onnx.display()))?;
        let names = || session.outputs().iter().map(|output| output.name());
        let wanted = outputs.iter().copied().find(|name| names().any(|has| has == *name));
        let output = wanted.or(names().next().filter(|_| outputs.is_empty())).map(String::from).ok_or_else(|| {
            format!("{} is another kind of model: it has no output `{}`", onnx.display(), outputs.join("` or `"))
        })?;
        let inputs = session.inputs().iter().map(|input| (input.name().into(), input.dtype().tensor_type())).collect();
        Ok(Self { session: Mutex::new(session), inputs, output })
    }

    pub fn takes(&self, name: &str) -> bool {
        self.inputs.iter().any(|(taken, _)| taken == name)
    }

    /// Exporters drop the inputs that a graph does not use, so spare ones are left out.
    pub fn run(&self, offered: Vec<Input>) -> Result<Output, String> {
        let mut inputs = Vec::new();
        for input in offered {
            if let Some((name, element)) = self.inputs.iter().find(|(name, _)| name == input.name) {
                inputs.push((name.as_str(), input.into_value(*element).map_err(failed)?));
            }
        }
        self.run_on(inputs)
    }

    /// For a graph whose one input is a batch of pictures.
    pub fn run_on_pixels(&self, shape: [usize; 4], values: Vec<f32>) -> Result<Output, String> {
        let name = self.inputs.first().map_or("", |(name, _)| name);
        self.run_on(vec![(name, Tensor::from_array((shape, values)).map_err(failed)?.into_dyn())])
    }

    /// What the model's file says under a key.
    pub fn metadata(&self, key: &str) -> Option<String> {
        self.session.lock().unwrap_or_else(PoisonError::into_inner).metadata().ok()?.custom(key)
    }

    fn run_on(&self, inputs: Vec<(&str, DynValue)>) -> Result<Output, String> {
        let mut session = self.session.lock().unwrap_or_else(PoisonError::into_inner);
        let outputs = session.run(inputs).map_err(failed)?;
        let (shape, values) = outputs[self.output.as_str()].try_extract_tensor::<f32>().map_err(failed)?;
        let shape = shape.iter().map(|&size| usize::try_from(size).unwrap_or(0)).collect();
        Ok(Output { shape, values: values.to_vec() })
    }
}

#[expect(clippy::needless_pass_by_value, reason = "it is for `map_err`")]
fn failed(error: ort::Error) -> String {
    format!("the model failed to run: {error}")
}

fn open(environment: &Environment, onnx: &Path) -> ort::Result<Session> {
    // Failures come back as errors; the runtime would also print them into the host's terminal.
    let builder = Session::builder(environment)?.with_log_level(LogLevel::Fatal)?;
    // Threads that spin while they wait are many times slower on a busy machine, as beside a local language model.
    builder.with_intra_op_spinning(false)?.commit_from_file(onnx)
}

/// A process may have one environment, ever. A failure is not kept, so a repaired library needs no restart.
fn environment(library: &Path) -> Result<&'static Environment, String> {
    static ENVIRONMENT: OnceCell<Environment> = OnceCell::new();
    // The loader would look for a relative name in the system's folders.
    let Some(library) = std::path::absolute(library).ok().filter(|library| library.is_file()) else {
        return Err(format!("there is no ONNX Runtime library at {}", library.display()));
    };
    ENVIRONMENT.get_or_try_init(|| {
        let builder = ort::init_from(library)
            .map_err(|error| format!("ONNX Runtime 1.{} or later is needed: {error}", ort::MINOR_VERSION))?;
        let built = builder.with_name("fogclaw").with_telemetry(false).build();
        built.map_err(|error| format!("ONNX Runtime did not start: {error}"))
    })
}
