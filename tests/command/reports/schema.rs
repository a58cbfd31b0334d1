//! Real summaries against `docs/summary.schema.json`.

use std::process::Command;

use serde_json::{Value, json};

use crate::running::Desk;

/// The schema lets later releases add fields. Here it must name every field that this one writes.
fn close(schema: &mut Value) {
    let Some(fields) = schema.as_object_mut() else { return };
    fields.values_mut().for_each(close);
    if fields.contains_key("properties") {
        fields.insert("additionalProperties".into(), false.into());
    }
}

/// What Debian's validator has against each summary.
fn complaints(desk: &Desk, summaries: &[Value]) -> Vec<Vec<String>> {
    let mut schema: Value = serde_json::from_str(include_str!("../../../docs/summary.schema.json")).unwrap();
    close(&mut schema);
    desk.write("job.json", json!([schema, summaries]).to_string());
    let script = "import json, jsonschema
schema, summaries = json.load(open('job.json'))
jsonschema.Draft202012Validator.check_schema(schema)
validator = jsonschema.Draft202012Validator(schema)
print(json.dumps([[error.message for error in validator.iter_errors(summary)] for summary in summaries]))";
    let output = Command::new("/usr/bin/python3").args(["-c", script]).current_dir(desk.path("")).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)))
}

#[test]
#[ignore = "needs python3-jsonschema"]
fn real_summaries_conform_and_broken_ones_do_not() {
    let (desk, run) = (Desk::new(), "run --target ptx-sim --seed 1 --ops add --types f32 --length 1 --deny nan-bits");
    desk.expect(1, &format!("{run} --kernels 16 --out new"));
    desk.expect(0, &format!("{run} --kernels 16 --time 1m --shard 0/1 --baseline new/baseline.toml --out known"));
    desk.expect(0, "merge known --out merged");
    desk.expect(3, "run --target vulkan --seed 1 --shard 0/2 --out missing");
    let mut summaries =
        ["new", "known", "merged", "missing"].map(|out| desk.json(format!("{out}/summary.json"))).to_vec();
    assert!(summaries[1]["findings"][0]["entry"].is_object());
    for (place, value) in [("/findings/0/status", json!("old")), ("/targets/0/results/wrong", json!(-1))] {
        let mut broken = summaries[0].clone();
        *broken.pointer_mut(place).unwrap() = value;
        summaries.push(broken);
    }
    let complaints = complaints(&desk, &summaries);
    assert_eq!(complaints.iter().map(Vec::len).collect::<Vec<_>>(), [0, 0, 0, 0, 1, 1], "{complaints:?}");
}
