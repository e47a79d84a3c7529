//! Converts between recorded JSON and a component's values, by that component's own type information.
//!
//! This is how a record replays in a module of any contract version, with no code for each one.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use wasmtime::component::{Type, Val};
use wasmtime::{Result, bail, format_err};

/// A WIT name as JSON spells it.
fn snake(name: &str) -> String {
    name.replace('-', "_")
}

/// `json` as a value of type `ty`. What a record leaves out is absent, false or empty.
pub(super) fn lower(json: &Value, ty: &Type) -> Result<Val> {
    let misfit = || format_err!("the record holds a value that does not fit the module's types");
    let payload = |json: &Value, ty: Option<Type>| -> Result<_> {
        Ok(ty.map(|ty| lower(json, &ty)).transpose()?.map(Box::new))
    };
    // A case with no payload is its name, and one with a payload is an object of one member.
    let case = || match json {
        Value::String(name) => Ok((name, &Value::Null)),
        Value::Object(members) => members.iter().next().ok_or_else(misfit),
        _ => Err(misfit()),
    };
    Ok(match ty {
        Type::Bool => Val::Bool(json == true),
        Type::U32 => Val::U32(json.as_u64().ok_or_else(misfit)?.try_into()?),
        Type::U64 => Val::U64(json.as_u64().ok_or_else(misfit)?),
        Type::String => Val::String(json.as_str().ok_or_else(misfit)?.into()),
        Type::List(list) => {
            let items = json.as_array().into_iter().flatten();
            Val::List(
                items
                    .map(|item| lower(item, &list.ty()))
                    .collect::<Result<_>>()?,
            )
        }
        Type::Record(record) => {
            let fields = record.fields().map(|field| {
                let member = json.get(snake(field.name)).unwrap_or(&Value::Null);
                Ok((field.name.to_owned(), lower(member, &field.ty)?))
            });
            Val::Record(fields.collect::<Result<_>>()?)
        }
        Type::Option(option) => Val::Option(payload(json, (!json.is_null()).then(|| option.ty()))?),
        Type::Enum(cases) => {
            let found = cases.names().find(|name| *json == snake(name));
            Val::Enum(found.ok_or_else(misfit)?.into())
        }
        Type::Variant(variant) => {
            let (name, json) = case()?;
            let found = variant.cases().find(|case| snake(case.name) == *name);
            let found = found.ok_or_else(misfit)?;
            Val::Variant(found.name.into(), payload(json, found.ty)?)
        }
        Type::Result(result) => Val::Result(match case()? {
            (name, json) if name == "Ok" => Ok(payload(json, result.ok())?),
            (_, json) => Err(payload(json, result.err())?),
        }),
        _ => bail!("the module uses a type that no record holds"),
    })
}

fn json(value: &Val) -> Result<Value> {
    let payload = |value: &Option<Box<Val>>| value.as_deref().map_or(Ok(Value::Null), json);
    Ok(match value {
        Val::Bool(flag) => json!(flag),
        Val::U32(number) => json!(number),
        Val::U64(number) => json!(number),
        Val::String(text) => json!(text),
        Val::List(items) => items.iter().map(json).collect::<Result<_>>()?,
        Val::Record(fields) => {
            let members = fields
                .iter()
                .map(|(name, value)| Ok((snake(name), json(value)?)));
            Value::Object(members.collect::<Result<_>>()?)
        }
        Val::Option(value) => payload(value)?,
        Val::Enum(name) | Val::Variant(name, None) => json!(snake(name)),
        Val::Variant(name, value) => json!({ snake(name): payload(value)? }),
        Val::Result(Ok(value)) => payload(value)?,
        Val::Result(Err(_)) => bail!("the module asked a question that the record does not answer"),
        _ => bail!("the module uses a type that no record holds"),
    })
}

/// One of today's values as a value of type `ty`.
pub(super) fn to_value(value: impl Serialize, ty: &Type) -> Result<Val> {
    lower(&serde_json::to_value(value)?, ty)
}

/// A component's value as today's type, which reads it as it would read a record of that time.
pub(super) fn from_value<T: DeserializeOwned>(value: Option<&Val>) -> Result<T> {
    Ok(serde_json::from_value(
        value.map_or(Ok(Value::Null), json)?,
    )?)
}
