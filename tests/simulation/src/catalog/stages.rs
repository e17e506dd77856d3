//! The staged strategy `rings`, whose stages select clusters by the label `ring`.

use leeway_api::staged::{Strategy, When};
use serde_json::{Value, from_value, json};

pub const STRATEGY: &str = "rings";
/// Each cluster's first ring.
pub const RINGS: [Ring; 5] = [0, 1, 2, 2, 1];
/// No stage selects it.
pub const NO_RING: Ring = 3;
pub const WAIT_SECONDS: i64 = 10;

pub type Ring = u8;

#[derive(Clone, Copy, Debug)]
pub struct Stages {
    pub layout: Layout,
    /// Three bits for each stage: an approval before it, a timed wait, and an approval after it.
    pub tasks: u16,
    pub concurrency: Concurrency,
}

#[derive(Clone, Copy, Debug)]
pub enum Layout {
    Three,
    LargeFirst,
    LargeLast,
    One,
}

#[derive(Clone, Copy, Debug)]
pub enum Concurrency {
    Number(usize),
    Half,
}

#[derive(Clone, Copy)]
pub struct Stage {
    /// It stands for the same rings in every layout.
    pub name: &'static str,
    pub rings: &'static [Ring],
    tasks: u16,
    pub concurrency: Concurrency,
}

impl Stages {
    pub fn list(self) -> Vec<Stage> {
        let stages: &[(&str, &[Ring])] = match self.layout {
            Layout::Three => &[("canary", &[0]), ("staging", &[1]), ("prod", &[2])],
            Layout::LargeFirst => &[("early", &[0, 1]), ("prod", &[2])],
            Layout::LargeLast => &[("canary", &[0]), ("rest", &[1, 2])],
            Layout::One => &[("all", &[0, 1, 2])],
        };
        let stage = |(index, &(name, rings)): (usize, _)| Stage {
            name,
            rings,
            tasks: self.tasks >> (3 * index),
            concurrency: self.concurrency,
        };
        stages.iter().enumerate().map(stage).collect()
    }

    pub fn to_strategy(self) -> Strategy {
        let stages: Value = self.list().into_iter().map(Stage::to_spec).collect();
        from_value(json!({"metadata": {"name": STRATEGY}, "spec": {"stages": stages}})).expect("it is a strategy")
    }
}

impl Stage {
    pub fn has_approval(self, when: When) -> bool {
        self.tasks & if when == When::Before { 1 } else { 4 } != 0
    }

    pub fn has_wait(self) -> bool {
        self.tasks & 2 != 0
    }

    fn to_spec(self) -> Value {
        let approval = |when| self.has_approval(when).then(|| json!({"type": "Approval"}));
        let wait = self.has_wait().then(|| json!({"type": "TimedWait", "waitTime": format!("{WAIT_SECONDS}s")}));
        let rings: Vec<String> = self.rings.iter().map(Ring::to_string).collect();
        json!({
            "name": self.name,
            "labelSelector": {"matchExpressions": [{"key": "ring", "operator": "In", "values": rings}]},
            "maxConcurrency": match self.concurrency {
                Concurrency::Number(number) => json!(number),
                Concurrency::Half => json!("50%"),
            },
            "beforeStageTasks": Value::from_iter(approval(When::Before)),
            "afterStageTasks": Value::from_iter(wait.into_iter().chain(approval(When::After))),
        })
    }
}
