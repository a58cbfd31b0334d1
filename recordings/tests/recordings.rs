//! The committed recordings, and the machinery that makes and replays them.

use std::{collections::BTreeSet, fs, path::Path, process::Command, sync::LazyLock};

use ptx_sim::{Buffer, Choice, Module, Point};
use targets::{ENTRY_POINT, GROUP_SIZE, PtxVersion, Sm};
use ulpfuzz_recordings::{Group, Header, Recording, plan, replay};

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

/// The numbers of the lines of `text` that ptxas refuses.
fn refused_by_ptxas(text: &str, options: &[&str]) -> BTreeSet<usize> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.ptx"), text).unwrap();
    let mut command = Command::new(test_tools::ptxas());
    let output = command.current_dir(&folder).args(["-arch=sm_100", "a.ptx"]).args(options).output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    let line = |message: &str| message.strip_prefix("ptxas a.ptx, line ")?.split_once("; error")?.0.parse().ok();
    let lines: BTreeSet<_> = log.lines().filter_map(line).collect();
    assert_eq!(lines.is_empty(), output.status.success(), "{log}");
    lines
}

const NEWEST: Header = Header(Sm(100), PtxVersion(9, 0));

/// The modules of all groups as one, with an entry for each.
fn one_module(groups: &[Group], header: Header) -> String {
    let entry = |(index, group): (usize, &Group)| {
        let text = group.module(header, &group.probes).replace(ENTRY_POINT, &format!("entry{index}"));
        if index == 0 { text } else { text[text.find(".visible").unwrap()..].to_owned() }
    };
    groups.iter().enumerate().map(entry).collect()
}

#[test]
#[ignore = "needs ptxas"]
fn ptxas_accepts_every_module() {
    let text = one_module(&plan(NEWEST), NEWEST);
    let lines: Vec<_> = text.lines().collect();
    let refused: Vec<_> = refused_by_ptxas(&text, &["-O0"]).into_iter().map(|line| lines[line - 1]).collect();
    assert!(refused.is_empty(), "{}", refused.join("\n"));
}

#[test]
#[ignore = "needs ptxas"]
fn the_simulator_and_ptxas_agree_on_what_each_target_has() {
    let groups: Vec<_> = plan(NEWEST).into_iter().filter(|group| group.question.is_none()).collect();
    // Each chip in the newest version, and each version with the newest chip that it has.
    let chips = [30, 32, 50, 53, 70, 75, 80, 86, 89, 90].map(|chip| (chip, 9, 0));
    let versions = [(52, 4, 1), (53, 4, 2), (53, 5, 0), (70, 6, 0), (75, 6, 4), (75, 6, 5), (80, 7, 0), (86, 7, 1)];
    let later = [(86, 7, 5), (87, 7, 7), (89, 7, 8), (90, 7, 8), (90, 8, 0), (90, 8, 1), (100, 8, 6)];
    let mut disagreements = Vec::new();
    for (chip, major, minor) in chips.into_iter().chain(versions).chain(later) {
        let header = Header(Sm(chip), PtxVersion(major, minor));
        let text = one_module(&groups, header);
        let (lines, refused) =
            (text.lines().zip(1..).filter(|(line, _)| line.starts_with("{ ")), refused_by_ptxas(&text, &[]));
        let probes = groups.iter().flat_map(|group| group.probes.chunks(1).map(move |probe| (group, probe)));
        for ((group, probe), (_, line)) in probes.zip(lines) {
            let is_invalid = Module::parse(&group.module(header, probe)).is_err();
            if is_invalid != refused.contains(&line) {
                let refuser = if is_invalid { "the simulator" } else { "ptxas" };
                disagreements.push(format!("{header:?}: only {refuser} refuses {}", probe[0].text));
            }
        }
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}
