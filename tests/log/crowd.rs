//! Many writers at once, while others are killed. `SAYSO_TEST_DECISIONS=10000` runs it at full size.

use super::{requests, with_allows};
use crate::support::json_lines;
use sayso::log::walk;
use sayso::wire::{Entry, Verdict};
use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;
use std::time::Duration;

const WRITERS: usize = 16;

#[test]
fn every_allow_has_its_record_though_writers_are_killed() {
    let decisions =
        std::env::var("SAYSO_TEST_DECISIONS").map_or(320, |count| count.parse().unwrap());
    let sandbox = with_allows(1);
    let echoes = |name: &str, count: usize| {
        requests((0..count).map(|number| format!("echo {name}-{number}")))
    };
    let arguments = ["check", "--json", "--requests", "-"];
    let (mut answers, mut killed, mut random) = (String::new(), 0, fastrand::Rng::with_seed(7));
    std::thread::scope(|scope| {
        let write = |writer| {
            let (sandbox, input) = (
                &sandbox,
                echoes(&format!("writer{writer}"), decisions / WRITERS),
            );
            scope.spawn(move || sandbox.feed(&arguments, input).exits(0).stdout)
        };
        let writers: Vec<_> = (0..WRITERS).map(write).collect();
        while killed < decisions / 100 || !writers.iter().all(|writer| writer.is_finished()) {
            // Its first answer shows that it has started, and it is killed among the rest.
            let mut command = sandbox.command(&arguments);
            let mut victim = command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .unwrap();
            let (mut input, mut output) = (
                victim.stdin.take().unwrap(),
                BufReader::new(victim.stdout.take().unwrap()),
            );
            for (number, request) in echoes(&format!("victim{killed}"), 20)
                .split_inclusive('\n')
                .enumerate()
            {
                input.write_all(request.as_bytes()).unwrap();
                if number == 0 {
                    output.read_line(&mut answers).unwrap();
                }
            }
            std::thread::sleep(Duration::from_micros(random.u64(..10_000)));
            victim.kill().unwrap();
            victim.wait().unwrap();
            output.read_to_string(&mut answers).unwrap();
            answers.truncate(answers.rfind('\n').unwrap() + 1);
            killed += 1;
            if killed % 8 == 1 {
                sandbox.verify().exits(0);
            }
        }
        answers.extend(writers.into_iter().map(|writer| writer.join().unwrap()));
    });

    let mut recorded = BTreeSet::new();
    let audit = walk(&sandbox.options().store(), &|_, _| (), |record| {
        if let Entry::Decision(run) = record.entry()?
            && run.decision.verdict == Verdict::Allow
        {
            assert!(recorded.insert(run.request.call.summary()));
        }
        Ok(())
    });
    let answers = json_lines(&answers);
    let (allows, others): (Vec<_>, Vec<_>) = answers
        .iter()
        .partition(|answer| answer["verdict"] == "allow");
    assert!(
        allows
            .iter()
            .all(|answer| recorded.contains(answer["effects"][0]["text"].as_str().unwrap()))
    );
    // On a machine that is busy enough, a writer may run out of time.
    assert!(
        others
            .iter()
            .all(|answer| answer["message"].as_str().unwrap().contains("held the log")),
        "{others:?}"
    );
    assert!(allows.len() > decisions / 2);
    let records = audit.unwrap().records;
    sandbox.verify().exits(0);
    sandbox
        .sayso(&["replay"])
        .exits(0)
        .says(&format!("{records} exactly as recorded"));
    println!(
        "{} allows returned, {} deferred, {records} records, {killed} writers killed",
        allows.len(),
        others.len()
    );
}
