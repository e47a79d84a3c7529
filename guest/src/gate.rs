//! The `gate` interface of the contract, in plain Rust: effects, then authority, then the verdict.

mod prepare;

use crate::constitution::{self, Constitution};
use crate::judge::{Background, ScriptFinder};
use crate::observer::Observer;
use crate::verdict::{self, Evaluation, Host};
use crate::{authority, copyable, effects, redact};
use sayso::wire::{
    Access, FileClass, Pending, Places, Prepared, Prompts, Refusals, Request, Stage,
};
use sayso::wire::{
    Assessment, Call, Context, Decision, Diagnostic, FileAccess, HeldContents, Needs, Operation,
};

/// A policy module's own rule. It sees each call after the constitution has, and can only make it stricter.
pub type HouseRule = fn(&Request, &Context, &Assessment) -> Option<Objection>;

/// What a [`HouseRule`] holds against a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Objection {
    /// It counts only if this is stricter than what the call needs already.
    pub needs: Needs,
    /// A stable name, which becomes the decision's code.
    pub code: String,
    /// A sentence for the human and the agent.
    pub reason: String,
}

/// The state of one instance.
#[derive(Default)]
pub struct Gate {
    constitution: Option<Constitution>,
    house_rule: Option<HouseRule>,
}

impl Gate {
    /// A gate with no constitution in force yet.
    pub const fn new(house_rule: Option<HouseRule>) -> Self {
        Self {
            constitution: None,
            house_rule,
        }
    }

    /// Compiles a constitution file, or with none the built-in one.
    pub fn compile(yaml: Option<&[u8]>) -> Result<Vec<u8>, Vec<Diagnostic>> {
        // A stack of no files is the built-in constitution, under that name.
        constitution::compile(yaml.unwrap_or(&sayso::wire::pack_layers([])))
    }

    pub fn load(&mut self, compiled: Vec<u8>) -> Result<(), String> {
        self.constitution = None;
        self.constitution = Some(Constitution::load(compiled)?);
        Ok(())
    }

    /// The constitution in force.
    pub fn constitution(&self) -> Option<&Constitution> {
        self.constitution.as_ref()
    }

    pub fn prepare(&self, raw: &Call, places: &Places) -> Prepared {
        prepare::prepare(raw, places, self.constitution())
    }

    pub fn classify_files(&self, paths: &[String], context: &Context) -> Vec<FileClass> {
        match &self.constitution {
            Some(constitution) => copyable::classify(constitution, paths, context),
            None => vec![FileClass::Denied; paths.len()],
        }
    }

    pub fn explain(&self, request: &Request, context: &Context) -> Pending<Assessment> {
        prepare::alias_answers(context)?;
        let observer = Observer::new(&context.answers);
        let assessment = self.assess(request, context, &observer);
        observer.settled().map(|()| assessment)
    }

    fn assess(&self, request: &Request, context: &Context, observer: &Observer) -> Assessment {
        let Some(constitution) = &self.constitution else {
            return Assessment::failed(
                "no_constitution",
                "A human must decide, because no constitution is loaded.".into(),
            );
        };
        let operations =
            effects::operations(&request.call, &context.places, constitution, observer);
        authority::ForeignRules::ask_about(&operations, &context.places, observer);
        let floor = prepare::floor(request, context);
        let assessment = effects::assess_with_copies(operations, observer, |operations| {
            authority::assess(constitution, operations, floor.as_ref(), context)
        });
        match self
            .house_rule
            .and_then(|rule| rule(request, context, &assessment))
        {
            Some(Objection {
                needs,
                code,
                reason,
            }) if needs > assessment.needs => Assessment {
                needs,
                code,
                reason,
                cause: None,
                ..assessment
            },
            Some(_) | None => assessment,
        }
    }

    pub fn decide(
        &self,
        request: &Request,
        context: &Context,
        host: &mut impl Host,
    ) -> Pending<Decision> {
        let assessment = self.explain(request, context)?;
        // The host lets go of the text when this returns, so a later opinion's is asked for now.
        if redact::has_digests(&request.call)
            && verdict::wants_opinion(request, context, &assessment)
        {
            let observer = Observer::new(&context.answers);
            observer.ask(&HeldContents {});
            observer.settled()?;
        }
        let background = if verdict::asks_model(request, context, &assessment) {
            self.gather_evidence(request, context)?
        } else {
            Background::default()
        };
        Ok(Evaluation::open(request, context, assessment, host)
            .showing(background)
            .decide())
    }

    pub fn opine(
        &self,
        request: &Request,
        context: &Context,
        host: &mut impl Host,
    ) -> Pending<Decision> {
        let assessment = self.explain(request, context)?;
        let background = self.gather_evidence(request, context)?;
        Ok(Evaluation::open(request, context, assessment, host)
            .showing(background)
            .opine())
    }

    /// Asks for what only the model is shown.
    fn gather_evidence(&self, request: &Request, context: &Context) -> Pending<Background> {
        let observer = Observer::new(&context.answers);
        let operations = self.constitution.iter().flat_map(|constitution| {
            effects::operations(&request.call, &context.places, constitution, &observer)
        });
        let finder = ScriptFinder {
            places: &context.places,
            operations: &operations.collect::<Vec<_>>(),
            observer: &observer,
            may_read: &|path| self.reads_unasked(path, &request.call.cwd, context, &observer),
        };
        observer.ask(&Prompts {});
        if redact::has_digests(&request.call) {
            observer.ask(&HeldContents {});
        }
        let background = Background {
            scripts: finder.find(&request.call),
            refusals: observer.ask(&Refusals {}).unwrap_or_default(),
        };
        observer.settled().map(|()| background)
    }

    /// Whether the agent could read `path` with nobody asked. False until all of that has been looked up.
    fn reads_unasked(&self, path: &str, cwd: &str, context: &Context, observer: &Observer) -> bool {
        let call = Call {
            tool: "Read".into(),
            cwd: cwd.into(),
            operation: Operation::Files(vec![FileAccess::new(Access::Read, path)]),
        };
        let request = Request { call, floor: None };
        let plain = Context {
            stage: Stage::Sole,
            ..context.clone()
        };
        let own_questions = Observer::new(&context.answers);
        let needs = self.assess(&request, &plain, &own_questions).needs;
        if own_questions.is_waiting() {
            self.assess(&request, &plain, observer);
        }
        needs == Needs::Nobody && !own_questions.is_waiting()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn places() -> Places {
        let (workspace, home) = (vec!["/work".into()], "/home/u".into());
        Places {
            workspace,
            home,
            temporary: vec![],
            own: vec![],
            hooks: vec![],
            ..Places::default()
        }
    }

    fn token() -> String {
        ["ghp", "_", &"a1B2c3".repeat(6)].concat()
    }

    fn loaded(house_rule: Option<HouseRule>) -> Gate {
        let mut gate = Gate::new(house_rule);
        gate.load(Gate::compile(None).unwrap()).unwrap();
        gate
    }

    fn explain(gate: &Gate, line: &str) -> Assessment {
        let Prepared { request, queries } = gate.prepare(&Call::shell(line, "/work"), &places());
        let explained = Context::new(places()).settle(
            queries,
            |query, _| sayso::probe::presume(query, "main"),
            |context| Ok::<_, ()>(gate.explain(&request, context)),
        );
        explained.unwrap().unwrap()
    }

    #[test]
    fn redaction_changes_a_verdict_only_if_it_hides_what_runs() {
        let gate = loaded(None);
        let token = token();
        for (line, needs) in [
            ("echo TOKEN", Needs::Nobody),
            ("make TOKEN", Needs::Judge),
            ("cat TOKEN", Needs::Nobody),
            ("cat TOKEN/.env", Needs::Human),
            ("cd ../TOKEN && make", Needs::Judge),
            ("echo a1b2 | docker login --password-stdin", Needs::Judge),
            ("TOKEN --version", Needs::Human),
        ] {
            let assessment = explain(&gate, &line.replace("TOKEN", &token));
            assert_eq!(assessment.needs, needs, "{line}");
            assert!(!format!("{assessment:?}").contains(&token), "{line}");
        }
    }

    #[test]
    fn a_host_that_knows_no_aliases_sends_a_path_with_a_token_to_a_human() {
        let (gate, mut context) = (loaded(None), Context::new(places()));
        let call = Call::shell(format!("cat {}", token()), "/work");
        let Prepared { request, queries } = gate.prepare(&call, &places());
        assert!(!format!("{request:?}").contains(&token()));
        let mut step = Err(queries);
        while let Err(queries) = step {
            context
                .answers
                .extend(queries.into_iter().map(|query| sayso::wire::Answer {
                    value: sayso::probe::presume(&query, "main"),
                    id: query.id,
                }));
            step = gate.explain(&request, &context);
        }
        assert_eq!(step.unwrap().needs, Needs::Human);
    }

    #[test]
    fn no_generated_password_changes_what_a_call_needs() {
        let gate = loaded(None);
        for case in redact::generated::generate(500, 8) {
            let prepared = gate.prepare(&Call::shell(&case.text, "/work"), &places());
            assert!(
                case.kind != "shell" || prepared.request.floor.is_none(),
                "{}",
                case.text
            );
        }
    }

    #[test]
    fn a_house_rule_can_only_tighten() {
        let gate = loaded(Some(|_, _, _| {
            Some(Objection {
                needs: Needs::Judge,
                code: "house".into(),
                reason: "Not here.".into(),
            })
        }));
        let Assessment {
            needs,
            code,
            reason,
            cause,
            ..
        } = explain(&gate, "pwd");
        assert_eq!(
            (needs, code.as_str(), reason.as_str(), cause),
            (Needs::Judge, "house", "Not here.", None)
        );
        for line in ["make", "git push --force", "sayso uninstall"] {
            assert_eq!(explain(&gate, line), explain(&loaded(None), line), "{line}");
        }
    }

    #[test]
    fn a_failed_load_leaves_no_constitution_in_force() {
        let mut gate = loaded(None);
        assert!(gate.constitution().is_some());
        assert!(gate.load(Vec::new()).is_err());
        assert_eq!(explain(&gate, "pwd").needs, Needs::Human);
    }
}
