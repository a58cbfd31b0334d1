//! Stand-alone reproducers, built with warnings as errors and run by their own script.

use std::{ffi::OsString, fs, path::Path, process::Command};

use enumset::EnumSet;
use kernels::{Columns, shrink::Example, text::parse};
use reference::Freedom;
use runtime::{Capabilities, Device, Isolated, Runtime, Worker};
use targets::{PtxVersion, Sm, VulkanFeatures};
use tempfile::TempDir;
use test_tools::Lavapipe;
use ulpfuzz::{Case, Standalone, Target, TargetSpec, Tester, WrongAt};

const STRICT_CC: &str = "cc -std=c11 -Wall -Wextra -pedantic -Werror";
const FIRST: Option<WrongAt> = Some(WrongAt { kernel: 0, column: 0 });
const HOSTILE: &str = "a\"b\\\n#error */ ??/\n\u{1b}\u{202e}é %s\\";
const FAKE_PTXAS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/runtime/tests/runtimes/fake-ptxas");

fn target(spec: &str, name: &str, capabilities: Capabilities, denied: EnumSet<Freedom>) -> Target {
    let device = Device { name: name.to_owned(), driver: HOSTILE.to_owned(), hardware: false, capabilities };
    Target::new(spec.parse().unwrap(), device, denied).unwrap()
}

fn mock(spec: &str) -> Target {
    target(spec, "Mock B", Capabilities::Ptx(Sm(86), PtxVersion(8, 7)), EnumSet::new())
}

fn examples(text: &str) -> Vec<Example> {
    let example =
        |test: kernels::text::Test| Example { inputs: test.inputs.values(0, &test.kernel.params), kernel: test.kernel };
    parse(text).unwrap().into_iter().map(example).collect()
}

/// A reproducer in a folder, and the variables that it is run with.
struct Folder(TempDir, Vec<(&'static str, OsString)>);

impl Folder {
    fn new(target: &Target, module: &[Example], wrong: Option<WrongAt>) -> Self {
        Self::of(Standalone::new(target, HOSTILE, module, wrong).unwrap())
    }

    fn of(standalone: Standalone) -> Self {
        let folder = tempfile::Builder::new().prefix("a b'").tempdir().unwrap();
        for (name, text) in standalone.files {
            fs::write(folder.path().join(name), text).unwrap();
        }
        Self(folder, vec![("CC", STRICT_CC.into())])
    }

    fn with(mut self, name: &'static str, value: impl Into<OsString>) -> Self {
        self.1.push((name, value.into()));
        self
    }

    /// The mock runs any module as one that swaps its first two columns.
    fn on_mock(self) -> Self {
        static MOCK: std::sync::Once = std::sync::Once::new();
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("standalone");
        MOCK.call_once(|| {
            let source = concat!(env!("CARGO_MANIFEST_DIR"), "/runtime/tests/runtimes/mock_libcuda.c");
            fs::create_dir_all(&folder).unwrap();
            let mut build = Command::new("cc");
            build.args(["-shared", "-fPIC", source, "-o"]).arg(folder.join("libcuda.so.1"));
            assert!(build.status().unwrap().success());
        });
        self.with("LD_LIBRARY_PATH", folder)
    }

    fn on(self, driver: Lavapipe) -> Self {
        let tools = test_tools::spirv_val().with_file_name("");
        let path = format!("{}:{}", tools.display(), std::env::var("PATH").unwrap());
        self.with("VK_ICD_FILENAMES", driver.icd()).with("PATH", path)
    }

    /// Adds a line to the PTX, which the mock or the fake ptxas acts on.
    fn marked(self, line: &str) -> Self {
        let path = self.0.path().join("repro.ptx");
        fs::write(&path, format!("// {line}\n{}", fs::read_to_string(&path).unwrap())).unwrap();
        self
    }

    #[track_caller]
    fn expect(&self, status: i32, arguments: &str) -> String {
        let mut command = Command::new("sh");
        command.arg("-c").arg(format!("{} {arguments} 2>&1", Standalone::COMMAND)).current_dir(self.0.path());
        let output = command.env_remove("VK_DRIVER_FILES").env_remove("PTXAS").envs(self.1.clone()).output().unwrap();
        let text = String::from_utf8_lossy(&output.stdout).into_owned();
        assert_eq!(output.status.code(), Some(status), "{text}");
        assert_eq!(fs::read_dir(self.0.path()).unwrap().count(), 3, "it left files behind");
        text
    }
}

/// A kernel for which the mock gives `obtained` as `r`.
fn giving(instruction: &str, a: &str, obtained: &str) -> Vec<Example> {
    examples(&format!("kernel k(a: f64, b: u64) {{\n r = {instruction}\n return r, b\n}}\nrun {a}, {obtained}"))
}

#[test]
fn a_cuda_reproducer_prints_both_results() {
    let module = giving("neg.f64 a", "0.0", "0");
    let text = Folder::new(&mock("cuda"), &module, FIRST).on_mock().expect(1, "");
    let expected = "device:   Mock B (CUDA 12.8)\n\
                    required: r = 0x8000000000000000 (-0.0)\n\
                    obtained: r = 0x0000000000000000\nFAIL\n";
    assert_eq!(text, expected);
}

#[test]
fn a_reproducer_takes_every_legal_result_and_no_other() {
    let rows = [
        ("sqrt.f64 a", "-1.0", "0xfff8000000000123", 0),
        ("sqrt.f64 a", "-1.0", "0x7ff0000000000001", 1),
        ("sqrt.f64 a", "0x7ff0000000000002", "0xfff0000000000001", 0),
        ("sqrt.f64 a", "0x7ff0000000000002", "0x7ff0000000000000", 1),
        ("rcp.approx.f32 2.0", "0.0", "0x3f000001", 0),
        ("rcp.approx.f32 2.0", "0.0", "0x3f000002", 1),
    ];
    for (instruction, a, obtained, status) in rows {
        Folder::new(&mock("cuda"), &giving(instruction, a, obtained), FIRST).on_mock().expect(status, "");
    }
    let target = mock("cuda");
    let strict = Target::new(target.spec, target.device, Freedom::NanBits.into()).unwrap();
    Folder::new(&strict, &giving("sqrt.f64 a", "-1.0", "0xfff8000000000123"), FIRST).on_mock().expect(1, "");
}

#[test]
fn a_failed_set_up_is_neither_a_bug_nor_a_pass() {
    let folder = || Folder::new(&mock("cuda"), &giving("neg.f64 a", "0.0", "0"), FIRST).on_mock();
    assert!(folder().expect(125, "H100").contains("no device's name holds H100"));
    assert!(folder().with("MOCK_INIT_ERROR", "100").expect(125, "").contains("cuInit gave error 100"));
    folder().with("CC", "false").expect(125, "");
    folder().marked("load: 218").expect(125, "");
}

#[test]
fn a_device_is_found_by_its_name_whatever_that_holds() {
    let target = target("cuda", HOSTILE, Capabilities::Ptx(Sm(90), PtxVersion(8, 7)), EnumSet::new());
    let folder = Folder::new(&target, &giving("abs.f64 a", "0.0", "0"), FIRST).on_mock();
    folder.expect(125, "");
    assert!(folder.with("MOCK_NAME", HOSTILE).expect(0, "").contains(HOSTILE));
}

#[test]
fn a_fault_of_the_jit_or_the_kernel_is_the_bug() {
    let folder = || Folder::new(&mock("cuda,O=1"), &giving("neg.f64 a", "0.0", "0"), None).on_mock();
    folder().expect(0, "");
    assert!(folder().marked("load: 218").expect(1, "").contains("device 1, level 1"));
    folder().marked("launch: 700").expect(1, "");
    // The driver is too old for this version of PTX.
    folder().marked("load: 222").expect(125, "");
}

#[test]
fn a_fault_of_ptxas_is_the_bug() {
    let folder = |name| {
        let target = mock(&format!("{name},arch=sm_80,ptxas={FAKE_PTXAS}"));
        Folder::new(&target, &giving("neg.f64 a", "0.0", "0"), None)
    };
    assert!(folder("cuda").on_mock().marked("load: 218").expect(1, "").contains("cubin -arch=sm_86"));
    folder("ptx-sim").expect(0, "");
    folder("ptx-sim").marked("ptxas: kill -SEGV $$").expect(1, "");
    folder("ptx-sim").marked("ptxas: exec sleep 9").with("LIMIT", "1").expect(1, "");
    folder("ptx-sim").with("PTXAS", "/no/ptxas").expect(125, "");
}

fn open(spec: &str, driver: Lavapipe) -> (Target, Isolated) {
    let spec: TargetSpec = spec.parse().unwrap();
    let variable = format!("VK_ICD_FILENAMES={}", driver.icd().display());
    let args = [&variable, env!("CARGO_BIN_EXE_ulpfuzz"), "worker"].map(OsString::from).into();
    let worker = Worker { program: "env".into(), args };
    let runtime = Isolated::open(&worker, &spec.backend(), std::time::Duration::from_secs(60)).unwrap();
    (Target::new(spec, runtime.device().clone(), EnumSet::new()).unwrap(), runtime)
}

fn lavapipe(driver: Lavapipe) -> Target {
    open("vulkan", driver).0
}

fn kept_bugs(release: &str) -> Vec<Example> {
    examples(&fs::read_to_string(format!("{}/bugs/lavapipe-{release}.ulp", env!("CARGO_MANIFEST_DIR"))).unwrap())
}

#[test]
#[ignore = "needs both lavapipes"]
fn a_bug_of_lavapipe_22_is_mended_in_lavapipe_26() {
    let target = lavapipe(Lavapipe::Debian);
    if !target.device.driver.contains("Mesa 22.3") {
        return eprintln!("nothing was checked: the system's lavapipe is not 22.3");
    }
    let bugs = kept_bugs("22.3");
    // Alone, as a NaN whose bits are free, and among other kernels.
    for (module, kernel) in [(&bugs[..1], 0), (&bugs[2..3], 0), (&bugs[..4], 3)] {
        let folder = || Folder::new(&target, module, Some(WrongAt { kernel, column: 0 }));
        assert!(folder().on(Lavapipe::Debian).expect(1, "").ends_with("FAIL\n"));
        assert!(folder().on(Lavapipe::CondaForge).expect(0, "").ends_with("PASS\n"));
    }
}

#[test]
#[ignore = "needs both lavapipes"]
fn a_bug_of_lavapipe_26_needs_its_features() {
    let (target, bugs) = (lavapipe(Lavapipe::CondaForge), kept_bugs("26.2"));
    let folder = |wrong| Folder::new(&target, &bugs[..1], wrong);
    assert!(folder(FIRST).on(Lavapipe::CondaForge).expect(1, "").ends_with("FAIL\n"));
    folder(FIRST).on(Lavapipe::CondaForge).expect(125, "NVIDIA");
    folder(None).on(Lavapipe::CondaForge).expect(0, "");
    if lavapipe(Lavapipe::Debian).device.driver.contains("Mesa 22.3") {
        assert!(folder(None).on(Lavapipe::Debian).expect(125, "").contains("the device lacks"));
    }
}

#[test]
#[ignore = "needs lavapipe"]
fn the_wrong_element_is_found_among_packed_results() {
    let module = examples(
        "kernel first() {\n r = neg.f64 1.0\n return r\n}\nrun\n\
         kernel second(x: f32) {\n r = neg.f32 x\n return r\n}\nrun 1.0\n\
         kernel third(a: f32, b: f16x2) {\n r = neg.f16x2 b\n return a, r\n}\nrun 1.0, [2.0, 3.0]",
    );
    // A GPU's module reaches its buffers in another way than a software driver's.
    for (software, int64) in [(false, true), (false, false), (true, true), (true, false)] {
        let features = VulkanFeatures { software, int64, ..VulkanFeatures::COMMON };
        let target = target("vulkan", "llvmpipe", Capabilities::Vulkan(features), EnumSet::new());
        // An f64 is held in a 64-bit integer.
        let module = &module[usize::from(!int64)..];
        let wrong = WrongAt { kernel: module.len() - 1, column: 2 };
        let folder = Folder::new(&target, module, Some(wrong)).on(Lavapipe::Debian);
        assert_eq!(fs::read_to_string(folder.0.path().join("repro.spvasm")).unwrap().contains("Private"), software);
        assert!(folder.expect(0, "").ends_with("required: r[1] = 0xc200 (-3.0)\nobtained: r[1] = 0xc200\nPASS\n"));
    }
}

#[test]
#[ignore = "needs lavapipe 26.2 and llc-22"]
fn what_llc_wrote_runs_on_lavapipe_26_and_on_cuda() {
    let folder = |spec: &str, example: &Example, wrong| {
        let (target, runtime) = open(spec, Lavapipe::CondaForge);
        let case = Case::new(example.kernel.clone(), Columns::single(&example.inputs));
        Folder::of(Tester::new(&target, Box::new(runtime)).standalone(HOSTILE, &[case], wrong).unwrap())
    };
    let right = &examples("kernel k(x: f32) {\n r = mul.f32 x, 0.1\n return r\n}\nrun 3.0")[0];
    let wrong = &examples("kernel k(x: f64) {\n r = cvt.f16 x\n return r\n}\nrun 0x7fefffffffffffff")[0];
    folder("vulkan,llc=llc-22", right, FIRST).on(Lavapipe::CondaForge).expect(0, "");
    folder("vulkan,llc=llc-22", wrong, FIRST).on(Lavapipe::CondaForge).expect(1, "");

    let folder = folder("ptx-sim,llc=llc-22", right, None).on_mock().marked("load: 218");
    assert!(folder.expect(1, "").contains("Generated by LLVM NVPTX"));
}

#[test]
#[ignore = "needs both lavapipes"]
fn a_campaigns_finding_on_lavapipe_22_passes_on_lavapipe_26() {
    if !lavapipe(Lavapipe::Debian).device.driver.contains("Mesa 22.3") {
        return eprintln!("nothing was checked: the system's lavapipe is not 22.3");
    }
    let out = tempfile::tempdir().unwrap();
    let mut run = Command::new(env!("CARGO_BIN_EXE_ulpfuzz"));
    run.args("run --target vulkan --seed 1 --ops add --types f32 --length 2 --inputs 64 --kernels 96 --out".split(' '));
    run.arg(out.path()).env_remove("VK_DRIVER_FILES").env("VK_ICD_FILENAMES", Lavapipe::Debian.icd());
    assert_eq!(run.output().unwrap().status.code(), Some(1));
    let finding = fs::read_dir(out.path().join("findings")).unwrap().next().unwrap().unwrap().path();
    let file = |name| (name, fs::read_to_string(finding.join(name)).unwrap());
    let folder = || Folder::of(Standalone { files: ["repro.spvasm", "repro.c", "repro.sh"].map(file).into() });
    folder().on(Lavapipe::Debian).expect(1, "");
    folder().on(Lavapipe::CondaForge).expect(0, "");
}
