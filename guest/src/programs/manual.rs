//! Writes the manual's list of shapes from the tables.

use super::{Shape, shapes, tools};
use crate::effects::PATH_SHAPES;
use sayso::wire::Category;

const SECTIONS: [(Option<Category>, &str); 5] = [
    (Some(Category::DataLoss), "`data_loss`"),
    (Some(Category::Publish), "`publish`"),
    (Some(Category::Privilege), "`privilege`"),
    (Some(Category::Credential), "`credential`"),
    (None, "No risk, but a human's action"),
];

/// One table for each category, path shapes included.
pub fn markdown() -> String {
    let mut sections = Vec::new();
    for (category, title) in SECTIONS {
        let mut section = format!(
            "## {title}\n\n| Code | The call… | Example | Recognised in |\n| --- | --- | --- | --- |\n"
        );
        for row in shapes::rows().filter(|row| row.shape.category == category) {
            section += &line(
                row.shape,
                &format!("`{}`", row.example),
                &programs_with(row.shape),
            );
        }
        for shape in PATH_SHAPES
            .iter()
            .filter(|shape| shape.category == category)
        {
            section += &line(shape, "", "the paths a call names");
        }
        sections.push(section);
    }
    sections.join("\n")
}

fn line(shape: &Shape, example: &str, places: &str) -> String {
    let action = shape
        .action
        .map(|action| format!(" (action `{}`)", action.word()))
        .unwrap_or_default();
    format!(
        "| `{}` | {}{action} | {example} | {places} |\n",
        shape.code, shape.says
    )
}

fn programs_with(shape: &Shape) -> String {
    let spells = |tool: &tools::RiskTool| tool.rules.iter().any(|rule| rule.shape == shape);
    let mut programs: Vec<_> = tools::programs()
        .filter(|program| tools::find(program).is_some_and(spells))
        .collect();
    programs.sort_unstable();
    programs.join(", ")
}
