//! Turns a core module that carries WIT metadata into a component.

use anyhow::{Context, Result, bail};

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [module, component] = args.as_slice() else {
        bail!("usage: sayso-encode MODULE.wasm COMPONENT.wasm");
    };
    let core = std::fs::read(module).with_context(|| format!("cannot read {module}"))?;
    let bytes = wit_component::ComponentEncoder::default()
        .validate(true)
        .module(&core)?
        .encode()?;
    std::fs::write(component, bytes).with_context(|| format!("cannot write {component}"))
}
