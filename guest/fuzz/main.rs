//! Gives arbitrary text to the gate as a shell line. It must not panic or hang, and must find a deed.

#![no_main]

use sayso::wire::{Call, Context, Places};
use sayso_guest::Gate;

thread_local! {
    static GATE: Gate = {
        let mut gate = Gate::new(None);
        gate.load(Gate::compile(None).expect("the built-in constitution compiles")).expect("and loads");
        gate
    };
}

libfuzzer_sys::fuzz_target!(|line: &str| {
    let places = Places {
        workspace: vec!["/home/user/project".into()],
        home: "/home/user".into(),
        temporary: vec!["/tmp".into()],
        own: vec!["/home/user/.config/sayso".into()],
        hooks: vec!["/home/user/.claude/settings.json".into()],
        ..Places::default()
    };
    GATE.with(|gate| {
        let prepared = gate.prepare(&Call::shell(line, "/home/user/project"), &places);
        let explained = Context::new(places).settle(
            prepared.queries,
            |_, _| None,
            |context| Ok::<_, ()>(gate.explain(&prepared.request, context)),
        );
        assert!(!explained.unwrap().unwrap().effects.is_empty());
    });
});
