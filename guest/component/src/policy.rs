//! The `policy` interface of the contract.

#[allow(clippy::all, clippy::restriction, reason = "generated code")]
mod generated {
    wit_bindgen::generate!({
        path: "../../wit",
        inline: "package sayso:component; world tools { export sayso:gate/policy@1.0.0; }",
        world: "sayso:component/tools",
        generate_all,
    });
}

#[cfg_attr(not(target_family = "wasm"), expect(dead_code, reason = "only a component exports it"))]
struct Tools;

impl generated::exports::sayso::gate::policy::Guest for Tools {
    fn shapes() -> String {
        sayso_guest::risk::markdown()
    }
}

#[cfg(target_family = "wasm")]
generated::export!(Tools with_types_in generated);
