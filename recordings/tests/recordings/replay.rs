//! The committed recordings, and the machinery that makes and replays them.

use std::{collections::BTreeSet, fs, path::Path, process::Command, sync::LazyLock};

use ptx_sim::{Buffer, Choice, Module, Point};
use targets::{ENTRY_POINT, GROUP_SIZE};
use ulpfuzz_recordings::{Group, Recording, replay};

/// Replays each `NAME.rec` in `folder`. It must depart from the manual in just the probes that `NAME.departures` lists.
fn replay_folder(folder: &Path, must_be_hardware: bool) -> Result<(), String> {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.extension().is_none_or(|extension| extension != "rec") {
            continue;
        }
        let recording = Recording::open(&path).map_err(|error| error.to_string())?;
        if must_be_hardware && !recording.hardware {
            return Err(format!("{} is not from hardware", path.display()));
        }
        let report = replay(&recording);
        println!("{report}");
        let listed = fs::read_to_string(path.with_extension("departures")).unwrap_or_default();
        let listed: BTreeSet<_> =
            listed.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
        let found: BTreeSet<_> = report.departures.keys().map(String::as_str).collect();
        if found != listed {
            return Err(format!("{}: {:?}", path.display(), found.symmetric_difference(&listed)));
        }
    }
    Ok(())
}

#[test]
fn the_simulator_agrees_with_every_committed_recording() {
    assert_eq!(replay_folder(Path::new(env!("CARGO_MANIFEST_DIR")), true), Ok(()));
}

/// A recording of the simulator, made by the command.
static SIMULATED: LazyLock<Recording> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("simulator.rec");
    let status = Command::new(env!("CARGO_BIN_EXE_recorder")).args(["record", "--simulator"]).arg(&file).status();
    assert!(status.unwrap().success());
    assert!(fs::metadata(&file).unwrap().len() < 3 << 20);
    Recording::open(&file).unwrap()
});

/// The part of [`SIMULATED`] that has the form with this text.
fn only(text: &str) -> Recording {
    let found = SIMULATED.groups.iter().filter(|(group, _)| group.question.is_none()).find_map(|(group, outcomes)| {
        let at = group.probes.iter().position(|probe| probe.text == text)?;
        Some((Group { probes: vec![group.probes[at].clone()], ..group.clone() }, vec![outcomes[at].clone()]))
    });
    let Recording { device, driver, hardware, optimisation, header, .. } = &*SIMULATED;
    Recording {
        device: device.clone(),
        driver: driver.clone(),
        hardware: *hardware,
        optimisation: *optimisation,
        header: *header,
        next_version: None,
        groups: vec![found.expect(text)],
    }
}

fn outputs(recording: &mut Recording) -> &mut Vec<u64> {
    recording.groups[0].1[0].as_mut().unwrap()
}

#[test]
fn the_simulator_agrees_with_itself() {
    let report = replay(&SIMULATED);
    assert_eq!(report.departures.first_key_value(), None);
    assert!(report.exact > 1_000_000 && report.open > 10_000);
    assert!(report.to_string().contains("800001 3f7ffffe 0 -> 800000\n"));
}

#[test]
fn a_changed_result_fails_the_replay_unless_it_is_listed() {
    let folder = tempfile::tempdir().unwrap();
    let (file, list) = (folder.path().join("a.rec"), folder.path().join("a.departures"));
    let text = "add.rz.f32 d0, a0, a1";
    let mut recording = only(text);
    recording.save(&file).unwrap();
    assert_eq!(replay_folder(folder.path(), false), Ok(()));
    assert!(replay_folder(folder.path(), true).unwrap_err().contains("not from hardware"));

    fs::write(&list, format!("# The reason.\r\n{text}\r\n")).unwrap();
    assert!(replay_folder(folder.path(), false).unwrap_err().contains(text));
    *outputs(&mut recording).iter_mut().find(|bits| **bits == 0x4000_0000).unwrap() ^= 1;
    recording.save(&file).unwrap();
    assert_eq!(replay_folder(folder.path(), false), Ok(()));
    fs::remove_file(list).unwrap();
    assert!(replay_folder(folder.path(), false).unwrap_err().contains(text));

    outputs(&mut recording).pop();
    recording.save(&file).unwrap();
    assert!(replay_folder(folder.path(), false).unwrap_err().contains("not a recording"));
}

#[test]
fn an_open_result_is_free_only_within_its_freedom() {
    for (text, from, to, is_legal) in [
        ("add.rn.f32 d0, a0, a1", 0x7fff_ffff, 0xffc1_2345, true),
        ("add.rn.f32 d0, a0, a1", 0x7fff_ffff, 0x7f80_0000, false),
        ("add.rn.f16x2 d0, a0, a1", 0x7fff_7fff, 0x7e01_fe02, true),
        ("add.rn.f16x2 d0, a0, a1", 0x7fff_7fff, 0x0000_7fff, false),
        ("copysign.f32 d0, a0, a1", 0x7fc0_0000, 0x7fff_ffff, false),
        ("sqrt.approx.f32 d0, a0", 0x3f80_0000, 0x3f7f_ffff, true),
        ("sqrt.approx.f32 d0, a0", 0x3f80_0000, 0x7fff_ffff, false),
        ("sqrt.approx.f32 d0, a0", 0x8000_0000, 0, false),
    ] {
        let mut recording = only(text);
        *outputs(&mut recording).iter_mut().find(|bits| **bits == from).expect(text) = to;
        assert_eq!(replay(&recording).departures.is_empty(), is_legal, "{text}: {to:x}");
    }
}

/// This also shows that the inputs reach each open point.
#[test]
fn the_report_names_the_choice_that_a_device_made() {
    for (text, choice) in [
        ("mul.rn.ftz.f32 d0, a0, a1", Choice::TinyBeforeRounding),
        ("mul.rn.ftz.f16 d0, a0, a1", Choice::TinyAsStored),
        ("cvt.rn.ftz.f32.f64 d0, a0", Choice::TinyAsStored),
        ("neg.bf16x2 d0, a0", Choice::SignBitOnly),
        ("add.rn.f64 d0, a0, a1", Choice::LastNan),
        ("cvt.rn.relu.f16.f32 d0, a0", Choice::NegativeZeroKept),
        ("div.full.f32 d0, a0, a1", Choice::EstimateNearest),
        ("rem.u32 d0, a0, a1", Choice::UndefinedOnes),
    ] {
        let mut recording = only(text);
        let group = recording.groups[0].0.clone();
        let module = Module::parse_with(&group.module(recording.header, &group.probes), choice).unwrap();
        let buffers = &mut [Buffer::ReadOnly(&group.inputs), Buffer::Writable(outputs(&mut recording))];
        module.launch(ENTRY_POINT, group.lanes() / GROUP_SIZE, GROUP_SIZE, buffers).unwrap();

        let (report, point): (_, Point) = (replay(&recording), choice.point());
        assert!(report.departures.is_empty(), "{report}");
        assert_eq!(report.fitting(point, text), Some(&[Some(choice)][..]), "{report}");
    }
}
