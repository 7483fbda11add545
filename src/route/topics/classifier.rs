//! Kernel ridge regression: a vector scores by the examples that it is near to.

use ndarray::{Array1, Array2, ArrayView2, Axis};

/// How fast nearness falls over the usual distance between examples. It is relative, so any model's scale will do.
const SHARPNESS: f32 = 1.4;
const MOST_STEPS: usize = 300;
const TOLERANCE: f32 = 1e-5;

/// Gives one score for each topic: about 1 for its examples, and about 0 for all others.
pub struct Classifier {
    examples: Array2<f32>,
    squares: Array1<f32>,
    falloff: f32,
    weights: Array2<f32>,
}

impl Classifier {
    /// `examples` and `targets` have a row for each example. The more `slack` one has, the less closely it is fitted.
    pub fn fit(examples: Array2<f32>, targets: &Array2<f32>, slack: &Array1<f32>) -> Self {
        let falloff = SHARPNESS / (2.0 * examples.var_axis(Axis(0), 0.0).sum());
        let squares = squares_of(&examples.view());
        let mut fitted = Self { examples, squares, falloff, weights: Array2::zeros(targets.dim()) };
        let mut kernel = fitted.nearness(&fitted.examples.view());
        kernel.diag_mut().zip_mut_with(slack, |own, slack| *own += slack);
        fitted.weights = solve(&kernel, targets);
        fitted
    }

    /// A vector's scores, and how near it is to each example.
    pub fn score(&self, vector: &Array1<f32>) -> (Array1<f32>, Array1<f32>) {
        let nearness = self.nearness(&vector.view().insert_axis(Axis(0)));
        (nearness.dot(&self.weights).remove_axis(Axis(0)), nearness.remove_axis(Axis(0)))
    }

    fn nearness(&self, vectors: &ArrayView2<f32>) -> Array2<f32> {
        let mut all = vectors.dot(&self.examples.t());
        for (mut row, own) in all.rows_mut().into_iter().zip(squares_of(vectors)) {
            row.zip_mut_with(&self.squares, |product, other| {
                *product = (self.falloff * (2.0 * *product - own - other)).exp();
            });
        }
        all
    }
}

fn squares_of(vectors: &ArrayView2<f32>) -> Array1<f32> {
    vectors.map_axis(Axis(1), |vector| vector.dot(&vector))
}

/// By conjugate gradients, for all columns at once.
fn solve(kernel: &Array2<f32>, targets: &Array2<f32>) -> Array2<f32> {
    let products = |one: &Array2<f32>, other: &Array2<f32>| (one * other).sum_axis(Axis(0)) + f32::MIN_POSITIVE;
    let (mut weights, mut residual, mut direction) = (Array2::zeros(targets.dim()), targets.clone(), targets.clone());
    let mut error = products(&residual, &residual);
    let enough = &error * TOLERANCE + TOLERANCE;
    for _ in 0..MOST_STEPS {
        if error.iter().zip(&enough).all(|(error, enough)| error < enough) {
            break;
        }
        let change = kernel.dot(&direction);
        let step = &error / products(&direction, &change);
        weights += &(&direction * &step);
        residual -= &(change * &step);
        let next = products(&residual, &residual);
        direction = &residual + direction * (&next / &error);
        error = next;
    }
    weights
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn a_vector_scores_for_the_topic_that_it_is_near_at_any_scale() {
        for scale in [1.0, 0.01] {
            let examples = array![[1.0, 0.0], [0.9, 0.2], [0.0, 1.0], [-1.0, 0.0]] * scale;
            let targets = array![[1.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 0.0]];
            let classifier = Classifier::fit(examples, &targets, &Array1::from_elem(4, 0.01));
            let (scores, _) = classifier.score(&(array![0.95, 0.1] * scale));
            assert!((scores - array![1.0, 0.0, 0.0]).iter().all(|off| off.abs() < 0.05));
        }
    }
}
