//! Decoding undoes encoding, and no bytes cause a panic.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use saphyr::{LoadableYamlNode, Yaml};
use tdgen_backend::amdgpu::tables::{Group, ValueType};
use tdgen_backend::amdgpu::{Form, Metadata, Value};

use crate::{OPENCL, describe};

fn text() -> impl Strategy<Value = Value> {
    prop_oneof![any::<String>(), "(?s).{0,4}", "[-+.0-9enxo_:# ]{0,4}"].prop_map(Value::string)
}

fn any_value() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        Just(Value::Nil),
        any::<bool>().prop_map(Value::Bool),
        (any::<u64>(), 0..64).prop_map(|(number, shift)| Value::Unsigned(number >> shift)),
        (i64::MIN..0, 0..64).prop_map(|(number, shift)| Value::Negative(number >> shift)),
        any::<f64>().prop_map(Value::Float),
        text(),
        vec(any::<u8>(), 0..300).prop_map(Value::Bytes),
        (any::<i8>(), vec(any::<u8>(), 0..20)).prop_map(|(kind, bytes)| Value::Extension(kind, bytes)),
    ];
    scalar.prop_recursive(3, 64, 20, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..20).prop_map(Value::List),
            vec((inner.clone(), inner), 0..20).prop_map(Value::Map)
        ]
    })
}

fn value_of(ty: &'static ValueType) -> BoxedStrategy<Value> {
    match ty {
        ValueType::Flag | ValueType::Reserved => Just(Value::Bool(true)).boxed(),
        ValueType::Boolean => any::<bool>().prop_map(Value::Bool).boxed(),
        ValueType::Text => prop_oneof![text(), vec(any::<u8>(), 0..9).prop_map(Value::string)].boxed(),
        ValueType::Unsigned(bytes) => (0..=u64::MAX >> (64 - 8 * bytes)).prop_map(Value::Unsigned).boxed(),
        ValueType::Enumeration(_, members) => {
            select(members.iter().map(|member| Value::from(member.label)).collect::<Vec<_>>()).boxed()
        }
        ValueType::Array(element, count) => vec(value_of(element), *count as usize).prop_map(Value::List).boxed(),
        ValueType::Repeated(element) => vec(value_of(element), 1..4).prop_map(Value::List).boxed(),
        ValueType::Groups(group) => vec(map_of(group), 1..4).prop_map(Value::List).boxed(),
    }
}

/// The first key, and any of the others.
fn map_of(group: &'static Group) -> BoxedStrategy<Value> {
    let keys = group.keys.iter().filter(|key| !matches!(key.ty, ValueType::Reserved));
    let entries: Vec<_> = keys.map(|key| (any::<bool>(), Just(Value::from(key.name)), value_of(&key.ty))).collect();
    let chosen = |entries: Vec<(bool, Value, Value)>| {
        let kept = entries.into_iter().enumerate().filter(|(index, entry)| *index == 0 || entry.0);
        Value::Map(kept.map(|(_, (_, key, value))| (key, value)).collect())
    };
    entries.prop_map(chosen).boxed()
}

fn show_all(documents: Vec<Metadata>) {
    for metadata in documents {
        serde_json::from_str::<serde::de::IgnoredAny>(&metadata.to_json()).unwrap();
        _ = (metadata.to_yaml(), metadata.to_table());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_map_comes_back(entries in vec((any_value(), any_value()), 0..4)) {
        let metadata = Metadata { form: Form::Hsa, root: Value::Map(entries) };
        let decoded = Metadata::decode(Form::Hsa, &metadata.encode()?)?;
        prop_assert_eq!(&decoded, &[metadata]);
        show_all(decoded);
    }

    #[test]
    fn any_streams_come_back(roots in vec(map_of(&Form::Runtime.format().root), 1..3)) {
        let streams: Vec<Metadata> = roots.into_iter().map(|root| Metadata { form: Form::Runtime, root }).collect();
        let bytes = streams.iter().map(Metadata::encode).collect::<Result<Vec<_>, _>>()?.join(&0);
        prop_assert_eq!(Metadata::decode(Form::Runtime, &bytes)?, streams);
    }

    #[test]
    fn any_text_comes_back_from_yaml(text in text()) {
        let yaml = Metadata { form: Form::Hsa, root: Value::Map(vec![("key".into(), text.clone())]) }.to_yaml();
        let documents = Yaml::load_from_str(&yaml)?;
        prop_assert_eq!(documents[0]["key"].as_str(), text.as_text());
    }

    #[test]
    fn no_bytes_cause_a_panic(bytes in vec(prop_oneof![0u8..32, 0x80u8..0x84, any::<u8>()], 0..64)) {
        Form::ALL.into_iter().filter_map(|form| Metadata::decode(form, &bytes).ok()).for_each(show_all);
    }

    #[test]
    fn no_damage_to_an_object_causes_a_panic(form in select(&Form::ALL[..]), damage in vec(any::<(Index, u8)>(), 64)) {
        let object = describe(form, OPENCL).to_object()?;
        for pair in damage.chunks(2) {
            let mut object = object.clone();
            pair.iter().for_each(|(place, byte)| *place.get_mut(&mut object) = *byte);
            Metadata::from_object(&object).into_iter().for_each(show_all);
        }
    }
}
