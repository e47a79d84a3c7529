//! The component's imports, answered from a record.

use crate::runtime::{Fault, Imports};
use crate::wire::{
    AppendError, Asked, Decision, Exchange, Failure, FailureCode, Health, Question, Reply,
};

/// Insists on the recorded calls, in the recorded order.
pub(super) struct Exact {
    pub left: std::vec::IntoIter<Exchange>,
    pub appended: Option<Decision>,
}

fn departure(how: &str) -> Fault {
    Fault::new("replay_departed", format!("the module {how}"))
}

impl Imports for Exact {
    fn status(&mut self) -> Result<Health, Fault> {
        match self.left.next() {
            Some(Exchange::Status(health)) => Ok(health),
            Some(Exchange::Ask(_)) | None => Err(departure(
                "called `status` where the record has no such call",
            )),
        }
    }

    fn append(&mut self, decision: Decision) -> Result<Result<(), AppendError>, Fault> {
        if self.left.next().is_some() {
            return Err(departure("left a recorded answer unused"));
        }
        self.appended = Some(decision);
        Ok(Ok(()))
    }

    fn ask(&mut self, question: Question) -> Result<Result<Reply, Failure>, Fault> {
        match self.left.next() {
            Some(Exchange::Ask(asked)) if asked.question == question.digest() => Ok(asked.answer),
            Some(Exchange::Ask(_)) => Err(departure(
                "asked the model another question than the recorded one",
            )),
            Some(Exchange::Status(_)) | None => Err(departure(
                "asked the model where the record has no such call",
            )),
        }
    }
}

/// Lets the component take a new path, on which it gets a recorded answer only to the very same question.
pub(super) struct Free {
    /// Newest first. The newest stands for every later moment.
    statuses: Vec<Health>,
    answers: Vec<Asked>,
    /// Whether it asked what the model was never asked.
    pub unanswered: bool,
}

impl Free {
    /// `same_judge` says whether an answer came from the model that would now be asked.
    pub fn new(
        decision: Vec<Exchange>,
        opinion: Vec<Exchange>,
        same_judge: impl Fn(&Asked) -> bool,
    ) -> Self {
        let mut free = Self {
            statuses: Vec::new(),
            answers: Vec::new(),
            unanswered: false,
        };
        let asks = opinion
            .into_iter()
            .filter(|exchange| matches!(exchange, Exchange::Ask(_)));
        for exchange in decision.into_iter().rev().chain(asks) {
            match exchange {
                Exchange::Status(health) => free.statuses.push(health),
                Exchange::Ask(asked) => free.answers.extend(Some(asked).filter(&same_judge)),
            }
        }
        free
    }
}

impl Imports for Free {
    fn status(&mut self) -> Result<Health, Fault> {
        let health = if self.statuses.len() > 1 {
            self.statuses.pop()
        } else {
            self.statuses.last().cloned()
        };
        health.ok_or_else(|| departure("called `status`, and the record has no answer to that"))
    }

    fn append(&mut self, _: Decision) -> Result<Result<(), AppendError>, Fault> {
        Ok(Ok(()))
    }

    fn ask(&mut self, question: Question) -> Result<Result<Reply, Failure>, Fault> {
        let digest = question.digest();
        let asked = self.answers.iter().find(|asked| asked.question == digest);
        self.unanswered = asked.is_none();
        let missing = || Err(FailureCode::NotRecorded.because("the model was never asked this"));
        Ok(asked.map_or_else(missing, |asked| asked.answer.clone()))
    }
}
