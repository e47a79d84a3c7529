//! Writes the manual's list of shapes from the records.

use crate::effects::{CALL_SHAPES, PATH_SHAPES};
use crate::records::{PROGRAMS, Record, SHAPES};
use crate::risk::Shape;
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
        for (shape, examples, _) in SHAPES
            .iter()
            .filter(|(shape, ..)| shape.category == category)
        {
            section += &line(
                shape,
                &format!("`{}`", examples.first().unwrap_or(&"")),
                &programs_with(shape),
            );
        }
        for shape in PATH_SHAPES
            .iter()
            .filter(|shape| shape.category == category)
        {
            section += &line(shape, "", "the paths a call names");
        }
        for (shape, example, places) in CALL_SHAPES
            .iter()
            .filter(|(shape, ..)| shape.category == category)
        {
            section += &line(shape, &format!("`{example}`"), places);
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

fn spells(record: &Record, shape: &Shape) -> bool {
    record.risks.iter().any(|(_, risk)| *risk == shape)
        || record
            .commands
            .iter()
            .any(|name| spells(name.record, shape))
}

fn programs_with(shape: &Shape) -> String {
    let programs = PROGRAMS.iter().filter(|name| spells(name.record, shape));
    programs
        .map(|name| name.text)
        .collect::<Vec<_>>()
        .join(", ")
}
