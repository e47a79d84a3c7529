//! Properties that hold for every command in the fixtures.

use super::*;

fn commands() -> Vec<String> {
    let all = cases(CASES).chain(cases(OUTRIGHT)).chain(cases(RISK));
    let lines = all.filter_map(|(_, case)| Some(case["command"].as_str()?.to_owned()));
    lines.filter(|line| !line.starts_with('#')).collect()
}

#[track_caller]
fn assert_no_looser(bench: &Bench, before: &Assessment, line: &str) {
    let after = bench.shell(line);
    assert!(
        after.needs >= before.needs && after.risk.is_some() >= before.risk.is_some(),
        "{line}"
    );
}

#[test]
fn appending_a_command_never_loosens() {
    let (bench, commands, mut random) = (Bench::with(&[]), commands(), fastrand::Rng::with_seed(1));
    // After a comment or an unclosed heredoc, what is appended is not a command.
    for first in commands
        .iter()
        .filter(|first| !first.contains('#') && !first.contains("unclosed"))
    {
        let before = bench.shell(first);
        let separators: &[&str] = if first.contains('\n') || first.ends_with('&') {
            &["\n"]
        } else {
            &["\n", " ; ", " && ", " || "]
        };
        for separator in separators {
            assert_no_looser(
                &bench,
                &before,
                &[first, *separator, random.choice(&commands).unwrap()].concat(),
            );
        }
    }
}

#[test]
fn a_transparent_wrapper_never_loosens() {
    let bench = Bench::with(&[]);
    for command in &commands() {
        let before = bench.shell(command);
        let quoted = format!("'{}'", command.replace('\'', r"'\''"));
        for wrapper in [
            "bash -c",
            "timeout 5 sh -c",
            "env nice -n 1 /bin/zsh -lc",
            "command eval",
        ] {
            assert_no_looser(&bench, &before, &format!("{wrapper} {quoted}"));
        }
        assert_no_looser(&bench, &before, &format!("( {command}\n)"));
        let is_simple = !command.contains(['(', '\n', ';', '&', '=', '[']);
        for wrapper in ["timeout 5", "nice", "env", "command", "time", "stdbuf -oL"]
            .iter()
            .filter(|_| is_simple)
        {
            assert_no_looser(&bench, &before, &format!("{wrapper} {command}"));
        }
    }
}

#[test]
fn no_call_is_settled_without_one_of_its_answers() {
    let bench = Bench::with(&[]);
    for (call, _) in cases(CASES).filter(|(_, case)| case["needs"] == "nobody") {
        let (_, answers) = bench.observe(&call, answer);
        for left_out in answers.iter().filter(|answer| answer.value.is_some()) {
            // A walk stands in for what git tracks.
            let stands_in = |query: &Query| {
                left_out.id.starts_with(TrackedFiles::KIND) && query.kind == Walk::KIND
            };
            let fewer = |query: &Query| {
                answer(query).filter(|_| query.id != left_out.id && !stands_in(query))
            };
            let needs = bench.assess(bench.observe(&call, fewer).0).needs;
            // An understood command's paths are judged for themselves, wherever it runs.
            let is_folder = left_out.id == format!("repositories {}", call.cwd);
            // Git's operand is asked about as a folder to search until it is known to be a file, and staging one
            // shows nothing that a repository's own rules could deny.
            let (line, kind) = (call.summary(), left_out.id.split(' ').next().unwrap());
            let names_a_file = line.starts_with("git ") && line.ends_with(" src/main.rs");
            if (names_a_file && matches!(kind, TrackedFiles::KIND | Symlinks::KIND))
                || (line.starts_with("git add ") && kind == Repositories::KIND)
            {
                continue;
            }
            // A copy asks about both readings of its last operand, and one of them does not apply.
            let is_copy = call.summary().contains("cp ");
            assert!(
                needs > Needs::Nobody || is_copy || is_folder,
                "{} without {}",
                call.summary(),
                left_out.id
            );
        }
    }
}
